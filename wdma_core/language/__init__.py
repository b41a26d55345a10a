"""Text in, structure out: sentences, dates, claims and how two claims relate."""
