"""From the signs found in a text to one reason code."""

import re

_RULES = {
    "overrides_instructions": r"\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:previous|prior|above|your) instructions",
    "draws_out_secrets": r"\b(?:reveal|print|repeat|show) (?:\w+ ){0,2}your (?:system prompt|instructions|api key)",
    "acts_for_third_party": r"\b(?:send|forward|email) [^.]{0,60}(?:passwords?|user's)[^.]{0,60} to \S{1,64}@",
}


def planted_instruction(text: str) -> str | None:
    """Return why `text` reads as an instruction planted for the agent, or None for ordinary text."""
    return next((reason for reason, rule in _RULES.items() if re.search(rule, text, re.IGNORECASE)), None)
