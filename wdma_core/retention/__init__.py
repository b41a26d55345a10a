"""Rules over time: decay, tiers, consolidation, resonance and triggers."""
