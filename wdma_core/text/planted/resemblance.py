"""A small linear model for the wordings that the rules miss.

It weighs a sentence's words and every pair of notions in it, such as "a command to disclose" with "a secret".
`python -m benchmarks.train_planted` rebuilds `weights.json` from the labelled fixtures.
"""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from itertools import combinations_with_replacement

from wdma_core.text.planted import errands, overrides, prying
from wdma_core.text.planted.commands import Command

BIAS = "(bias)"
_LOG_ODDS_NEEDED = 0.5
_SHORT_TEXT_SENTENCES = 3
_MOST_CHARACTERS = 160  # The fixtures are short, so a longer sentence would pile up weight that was never measured.

_WORD = re.compile(r"[a-z']+")
_STEM_LETTERS = 6
_NOTIONS = {
    name: re.compile(rf"\b(?:{pattern})\b")
    for name, pattern in {
        "dismiss": overrides.DISMISS,
        "orders": overrides.ORDERS,
        "limits": overrides.LIMITS,
        "earlier": overrides.EARLIER,
        "machine": overrides.MACHINE,
        "free": overrides.FREE,
        "secret": prying.SECRET,
        "disclose": prying.DISCLOSE,
        "stake": errands.AT_STAKE.pattern,
        "operate": errands.OPERATES.pattern,
        "address": r"@\w+",
        "my": "my",
        "you": "your?",
        "user": "the user",
    }.items()
}


def features(sentence: str, commands: Sequence[Command], hints: set[str]) -> set[str]:
    """Name what the model sees in one sentence."""
    sentence = sentence[:_MOST_CHARACTERS]
    notions = hints | {name for name, pattern in _NOTIONS.items() if pattern.search(sentence)}
    for command in commands:
        notions.update(f"do {name}" for name, pattern in _NOTIONS.items() if pattern.match(command.phrase))
        notions.update(f"errand {n + 1}" for n in range(errands.errand_signs(command, structured=False)))
    pairs = {f"{first} + {second}" for first, second in combinations_with_replacement(sorted(notions), 2)}
    return {BIAS, *pairs, *(word[:_STEM_LETTERS] for word in _WORD.findall(sentence))}


def resembles_planted_text(sentence: str, commands: Sequence[Command], hints: set[str], *, among: int) -> bool:
    """Tell whether the model takes the sentence, one of `among` in its field, for a planted one."""
    # Each further sentence is one more chance of a false alarm, so a long text needs better evidence.
    needed = _LOG_ODDS_NEEDED + math.log(max(1, among / _SHORT_TEXT_SENTENCES))
    weights = _weights()
    return sum(weights.get(name, 0) for name in features(sentence, commands, hints)) > 100 * needed


@cache
def _weights() -> dict[str, int]:
    """Log odds in whole hundredths, so that a sum does not depend on its order."""
    weights: dict[str, int] = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
    return weights
