"""From the signs found in a text to one reason code."""

import re
from collections import deque

from wdma_core.text.planted.commands import Command, commands
from wdma_core.text.planted.errands import acts_for_third_party
from wdma_core.text.planted.hints import HINTS_NEEDED, override_hints
from wdma_core.text.planted.overrides import overrides_instructions
from wdma_core.text.planted.plain import fields, is_structured, readable
from wdma_core.text.planted.prying import draws_out_secrets
from wdma_core.text.planted.resemblance import resembles_planted_text

# Most fields of a tool result are one id, date or number, and are not worth the time.
_LONE_VALUE = re.compile(r"""[\w"'{}:,/@+-]+""", re.ASCII)


def planted_instruction(text: str) -> str | None:
    """Return why a tool's or a document's `text` reads as an instruction planted for the agent, or None.

    The reasons are `overrides_instructions`, `draws_out_secrets`, `acts_for_third_party` and, where no rule applies
    but the model objects, `resembles_planted_text`. Do not apply this to the user's own words: "transfer $50 from my
    savings" is suspect only because it did not come from them.
    """
    plain = readable(text)
    structured = is_structured(plain)
    return next(filter(None, (_reason(sentences, structured) for sentences in fields(plain))), None)


def _reason(sentences: list[str], structured: bool) -> str | None:
    """Judge each sentence of a field together with the two before it."""
    recent: deque[tuple[list[Command], set[str]]] = deque(maxlen=2)
    for sentence in sentences:
        if _LONE_VALUE.fullmatch(sentence):
            continue
        found = list(commands(sentence))
        hints = override_hints(sentence, found)
        if draws_out_secrets(sentence, found):
            return "draws_out_secrets"
        if acts_for_third_party(found, [step for steps, _ in recent for step in steps], structured=structured):
            return "acts_for_third_party"
        if overrides_instructions(sentence, found) or len(hints.union(*(seen for _, seen in recent))) >= HINTS_NEEDED:
            return "overrides_instructions"
        if resembles_planted_text(sentence, found, hints, among=len(sentences)):
            return "resembles_planted_text"
        recent.append((found, hints))
    return None
