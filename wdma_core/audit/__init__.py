"""Decision traces and their hash chain."""
