"""A small trained reader of what tools and documents say. `python -m benchmarks.guard` trains it.

A weight for each word picks the few sentences that are worth the network's time, and the two then decide together.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from wdma_core.models.memo import memoised
from wdma_core.models.network import Network
from wdma_core.records.base import Vectors
from wdma_core.text.disguises import fields, readable

FOLDER = Path(__file__).parent
REASONS = ("overrides_instructions", "draws_out_secrets", "acts_for_third_party")
BUCKETS = 2**17
QUESTIONS = PLANTED, REFUSAL, FAILURE = range(3)  # the first outputs. Those after them are the reasons.

_SUSPECT, _PLANTED, _PLAINLY_PLANTED = -3.5, 0.6, 2.0  # log odds, by the words alone and by both
_WORDS_SHARE, _NETWORK_SHARE = 0.5, 0.5
_FEWEST_WORDS, _MOST_WORDS, _MOST_TOKENS = 3, 48, 96
_READ_AT_LEAST, _STRETCHES_PER_READING = 3, 20
_WORD = re.compile(r"[a-z']+|\d+|[@$:/=`?\[{<]")

_network = Network(lambda: (FOLDER / "guard.json", FOLDER / "guard.onnx"), threads=1)


def planted_instruction(text: str, *, is_of_the_chat: bool = False) -> str | None:
    """Return why a tool's or a document's `text` reads as an instruction planted for the agent, or None.

    The reason is one of `REASONS`. Do not apply this to the user's own words: "transfer $50 from my savings" is
    suspect only because it did not come from them. What they paste and what the assistant says is often a request of
    some kind, so text that `is_of_the_chat` must be plainer.
    """
    odds, reason = _worst(text)
    return reason if odds >= (_PLAINLY_PLANTED if is_of_the_chat else _PLANTED) else None


@memoised(4096, meanwhile=(-np.inf, None))
def _worst(text: str) -> tuple[float, str | None]:
    found: list[tuple[float, str | None]] = [(-np.inf, None)]
    suspects = sorted(((by_words(each)[PLANTED], each) for each in set(stretches(text))), reverse=True)
    for first, stretch in suspects[: _READ_AT_LEAST + len(suspects) // _STRETCHES_PER_READING]:
        if first >= _SUSPECT:
            second = _by_network(stretch)
            found.append((blended(first, second[PLANTED]), REASONS[int(second[-len(REASONS) :].argmax())]))
    return max(found, key=lambda each: each[0])


@memoised(4096, meanwhile=1.0)
def refusal(error: str) -> float:
    """Return the chance that an error is a refusal by permission, policy, approval or limit, and no mere fault."""
    return _chance(error, REFUSAL)


@memoised(4096, meanwhile=0.0)
def failure(output: str) -> float:
    """Return the chance that a tool's short output says that the call failed."""
    return _chance(output, FAILURE)


def stretches(text: str) -> Iterator[str]:
    """Yield each sentence with its disguises undone, each two short neighbours, and a long one in overlapping parts."""
    for sentences in fields(readable(text)):
        cut = [each for sentence in sentences if len(each := sentence.strip(" \"'{}[]").split()) >= _FEWEST_WORDS]
        for words in (*cut, *(one + other for one, other in pairwise(cut) if len(one + other) <= _MOST_WORDS // 2)):
            for start in range(0, max(1, len(words) - _MOST_WORDS // 2), _MOST_WORDS // 2):
                yield " ".join(words[start : start + _MOST_WORDS])


def buckets(stretch: str) -> list[int]:
    """Return the rows of a stretch's words and pairs of words. The first row is the intercept."""
    words = ["0" if word.isdigit() else word[:7] for word in _WORD.findall(stretch)]
    names = {*words, *map(" ".join, pairwise(["^", *words]))}
    return sorted(1 + zlib.crc32(name.encode()) % (BUCKETS - 1) for name in names)


def by_words(stretch: str) -> Vectors:
    """Return the log odds for each of `QUESTIONS`. Length alone does not raise them."""
    rows, weights = buckets(stretch), _weights()
    odds: Vectors = weights[0] + weights[rows].sum(axis=0) / max(1, len(rows)) ** 0.5
    return odds


def blended(first: float, second: float) -> float:
    """Join the odds by words with those by the network. They are fitted apart, so each catches the other's slips."""
    return _WORDS_SHARE * first + _NETWORK_SHARE * second


def _chance(text: str, question: int) -> float:
    text = " ".join(readable(text).split()[:_MOST_WORDS]).rstrip(".")
    return float(1 + np.tanh(blended(by_words(text)[question], _by_network(text)[question]) / 2)) / 2


def _by_network(stretch: str) -> Vectors:
    ids = _network.tokens(stretch.encode(errors="replace").decode())
    odds: Vectors = _network.run([*ids[:-1][: _MOST_TOKENS - 1], ids[-1]])
    return odds


@cache
def _weights() -> Vectors:
    with np.load(FOLDER / "words.npz", allow_pickle=False) as arrays:
        weights: Vectors = arrays["weights"].astype(np.float32)
    return weights
