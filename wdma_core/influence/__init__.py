"""Rules of the read path: ranking, the influence score, the hygiene gate and the context."""
