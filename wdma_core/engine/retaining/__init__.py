"""Retention against the ledger: heat, tiers, consolidation and habits."""
