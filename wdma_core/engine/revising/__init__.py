"""Belief revision against the ledger."""
