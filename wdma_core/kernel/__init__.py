"""What every feature builds on: the transaction, checks, lookups and a memory's standing."""
