"""Governed long-term memory for agents."""
