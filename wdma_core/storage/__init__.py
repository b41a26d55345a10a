"""The SQL ledger and the indexes built from it. Storage knows no rules."""
