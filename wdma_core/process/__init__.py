"""How code in this process waits for slow things, and what it keeps of them."""
