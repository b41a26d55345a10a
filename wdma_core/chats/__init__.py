"""Chat histories, and the contexts that each chat's model was shown."""
