"""Exact values under a namespace and a key."""
