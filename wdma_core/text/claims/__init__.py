"""From a message to its claims: who or what, which attribute, which value, and how it is meant."""
