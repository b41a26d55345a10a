"""What the inspector asks: a user's turns, why a memory stands as it does, trials, and changes that can be undone."""
