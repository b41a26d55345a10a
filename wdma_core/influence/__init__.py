"""What may enter a prompt: search, the influence score, the hygiene gate and the context."""
