"""The embedder, the token counter and the optional LLM."""
