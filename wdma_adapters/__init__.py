"""Adapters for agent frameworks. They translate and hold no policy."""
