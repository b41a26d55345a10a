"""The gate for documents that a caller's retriever found, and that are never stored."""
