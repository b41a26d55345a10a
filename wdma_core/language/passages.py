"""Cut a long text into passages. One vector for several matters matches none of them well."""

from collections.abc import Iterator

from wdma_core.language.sentences import sentence_spans
from wdma_core.language.terms import is_mostly_latin

_WHOLE_UP_TO = 300
_PASSAGE, _PASSAGE_OF_A_DOCUMENT = 200, 480
_DOCUMENT_FROM = 3000
_LONGEST_SENTENCE = 800
_DENSE_SCRIPT = 3  # other scripts spend about this many times the tokens on a character


def passages(text: str) -> list[str]:
    """Return the passages of a text, which end where sentences do, or nothing if it is short enough as it is."""
    scale = 1 if is_mostly_latin(text[:_WHOLE_UP_TO]) else _DENSE_SCRIPT
    if len(text) <= _WHOLE_UP_TO // scale:
        return []
    size = (_PASSAGE if len(text) < _DOCUMENT_FROM else _PASSAGE_OF_A_DOCUMENT) // scale
    spans: list[tuple[int, int]] = []
    for start, end in _units(text, _LONGEST_SENTENCE // scale):
        if spans and end - spans[-1][0] <= size:
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    if len(spans) == 1:
        return []
    return [passage for start, end in spans if (passage := text[start:end].strip())]


def _units(text: str, longest: int) -> Iterator[tuple[int, int]]:
    """Yield sentences, and break one that is too long (code, JSON, a table) at a line, a comma or a space."""
    for start, end in sentence_spans(text):
        while end - start > longest:
            breaks = (text.rfind(mark, start + longest // 2, start + longest) for mark in ("\n", ", ", " ", ","))
            cut = next((at + 1 for at in breaks if at >= 0), start + longest)
            yield start, cut
            start = cut
        yield start, end
