"""Rules of the write path: what is kept, how deeply, and what it replaces."""
