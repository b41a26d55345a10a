"""Say where the words of a piece stand in its record, and read them from there again."""

from collections.abc import Sequence
from itertools import pairwise

from wdma_core.records.memory import Piece, Record
from wdma_core.records.revision import Span

ERASED = "[erased]"
"""Stands where words were deleted."""
_JOINTS = ("", " ", "\n")

Stretch = tuple[int, int, int]
"""A start, an end, and which of the joints stands before it."""


def stretches_of(record: Record, piece: Piece) -> list[Stretch] | None:
    """Return the stretches of a record's text that make up a piece's, or None if there are no such."""
    start = record.text.find(piece.text, piece.span[0] if piece.span else 0)
    if start >= 0:
        return [(start, start + len(piece.text), 0)]
    found: list[Stretch] = []
    rest = piece.text
    for left, right in _atoms(record):
        words = record.text[left:right]
        if found and rest.startswith(further := record.text[found[-1][1] : right]):
            found[-1], rest = (found[-1][0], right, found[-1][2]), rest[len(further) :]
        elif joints := [n for n, joint in enumerate(_JOINTS) if rest.startswith(joint + words)]:
            found.append((left, right, joints[0]))
            rest = rest[len(_JOINTS[joints[0]] + words) :]
    return None if rest else found


def words_at(record: Record, stretches: Sequence[Sequence[int]]) -> str:
    """Return the words of some stretches, with a mark for each sentence that has been deleted since."""
    parts = []
    for start, end, joint in stretches:
        parts.append(_JOINTS[joint])
        for left, right in sorted(record.speech.erased):
            if left < end and right > start:
                parts += [record.text[start : max(start, left)], ERASED]
                start = min(right, end)
        parts.append(record.text[start:end])
    return "".join(parts)


def _atoms(record: Record) -> list[Span]:
    """Cut a text wherever a piece or an excerpt may have cut it."""
    spans = [each.span for each in record.sentences]
    spans += [span for span, _ in record.revision.passing]
    spans += [each.span for each in record.revision.marks if each.span]
    spans += [each.span for each in record.speech.muted if each.span]
    edges = sorted({0, len(record.text), *(edge for span in spans for edge in span)})
    between = ((left, record.text[left:right]) for left, right in pairwise(edges))
    return [(at + len(text) - len(text.lstrip()), at + len(text.rstrip())) for at, text in between if text.strip()]
