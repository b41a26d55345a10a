"""How memories age: heat, tiers, summaries, habits and pruning."""
