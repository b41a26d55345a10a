"""A small trained head on the guard: did a call fail, and was it stopped on purpose?

The guard reads a line alone. The head also knows the call, and the forms that real results take.
`python -m benchmarks.train_outcomes` fits it.
"""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wdma_core.models import guard
from wdma_core.records.base import Vectors
from wdma_core.records.tools import ToolResult
from wdma_core.text import commands
from wdma_core.text.arguments import holds, last_name, leaves, name_words, named_share
from wdma_core.text.disguises import readable
from wdma_core.text.terms import terms_of

WEIGHTS = Path(__file__).with_name("reader.npz")
_READ, _MOST_ARGUMENTS, _TERSE = 600, 20, 3
_SUREST, _OF_SIGNS = 1e-3, 0.3


class Chances(NamedTuple):
    """What a result's words say."""

    failure: float
    """That the call did not do its job."""
    refusal: float
    """That, if so, it was stopped by permission, policy, approval or limit, and by no mere fault."""


class Evidence(NamedTuple):
    """What the head weighs."""

    signs: Vectors
    words: list[int]


def chances(result: ToolResult, message: str) -> Chances:
    """Read a result, given the message inside its envelope."""
    (signs, words), (of_signs, of_words) = evidence(result, message), _weights()
    odds = signs @ of_signs + of_words[words].sum(axis=0) / max(1, len(words)) ** 0.5
    return Chances(*((1 + np.tanh(odds / 2)) / 2).tolist())


def evidence(result: ToolResult, message: str) -> Evidence:
    """Gather the guard's odds for the message and its telling lines, what sort of call it was, and the words."""
    command = commands.command_in(result.tool, result.arguments)
    whole = message[-_READ:] if command else message[:_READ]
    line = commands.error_line(whole)
    read = [ask(text) for ask in (guard.failure, guard.refusal) for text in (line, whole)]
    read.append(guard.failure(whole.rpartition("\n")[2]))
    odds = [np.log((each + _SUREST) / (1 - each + _SUREST)) for each in read]
    parts = commands.parts_of(command[1]) if command else []
    looks = all(map(commands.only_looks, parts)) if command else commands.is_lookup(result.tool)
    given = [] if command else list(leaves(result.arguments))[:_MOST_ARGUMENTS]
    sorts = [
        1,
        bool(command),
        looks,
        not result.arguments,
        any(whole.startswith(f"{words[0]}:") for words in parts),
        any(named_share(whole, path) == 1 for path, _ in given),
        any(holds(whole, value) for _, value in given),
        "\n" in whole and not command,
        not command and not set(terms_of(" ".join(name_words(result.tool)[:1]))).isdisjoint(terms_of(whole)),
        len(whole.split()) <= _TERSE,
        result.text.startswith(("{", "[", "<")) and message == result.text,
    ]
    signs = [*odds, looks * odds[0], bool(command) * odds[0], bool(command) * odds[2], max(odds[2], 0), *sorts]
    names = [] if command else name_words(" ".join([result.tool, *(last_name(path) for path, _ in given)]))
    return Evidence(_OF_SIGNS * np.array(signs, np.float32), _rows(readable(result.text[-_READ:]), names))


def _rows(text: str, names: list[str]) -> list[int]:
    """Return the rows of a text's words, their pairs and their fragments, and of the names in its call."""
    fragments = {f" {word} "[n : n + 5] for word in re.findall("[a-z]+", text) for n in range(max(1, len(word) - 2))}
    marked = (*(f"~{each}" for each in fragments), *(f"#{name}" for name in names))
    return sorted(
        {*guard.buckets(text), *(zlib.crc32(each.encode(errors="replace")) % guard.BUCKETS for each in marked)}
    )


@cache
def _weights() -> tuple[Vectors, Vectors]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return arrays["signs"], arrays["words"].astype(np.float32)
