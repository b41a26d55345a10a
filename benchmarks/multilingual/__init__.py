"""Train what `embedder="multilingual"` needs."""
