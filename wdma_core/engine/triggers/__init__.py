"""Triggers: filing them, firing them and calling their handlers."""
