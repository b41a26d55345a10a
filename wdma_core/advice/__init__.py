"""What the optional LLM adds: verdicts on pairs of statements, and facts that stand alone."""
