"""Conditions that watch memories, and the actions that follow when one is met."""
