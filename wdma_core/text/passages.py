"""Cut a long text into passages. One vector for several matters matches none of them well."""

from collections.abc import Iterator

from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import is_mostly_latin

_WHOLE_UP_TO = 300
_PASSAGE, _PASSAGE_OF_A_DOCUMENT = 200, 480
_DOCUMENT_FROM = 3000
_LONGEST_SENTENCE = 800
_DEEPEST_INDENT = 80
_DENSE_SCRIPT = 3  # other scripts spend about this many times the tokens on a character


def passages(text: str) -> list[tuple[int, int]]:
    """Return where the passages of a text lie, which end where sentences do, or nothing if it is short enough."""
    scale = 1 if is_mostly_latin(text[:_WHOLE_UP_TO]) else _DENSE_SCRIPT
    if len(text) <= _WHOLE_UP_TO // scale:
        return []
    size = (_PASSAGE if len(text) < _DOCUMENT_FROM else _PASSAGE_OF_A_DOCUMENT) // scale
    spans: list[tuple[int, int]] = []
    was_cut = False
    for start, end, is_cut in _units(text, _LONGEST_SENTENCE // scale):
        # Indented lines stay together, and a piece of a cut block stays apart, since it has lost its fences.
        line = text.rfind("\n", max(0, start - _DEEPEST_INDENT), start) + 1
        is_indented = bool(line) and text[line:start].isspace()
        room = _LONGEST_SENTENCE // scale if is_indented else size
        if spans and end - spans[-1][0] <= room and not (was_cut or is_cut):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((line if is_indented else start, end))
        was_cut = is_cut
    return spans if len(spans) > 1 else []


def _units(text: str, longest: int) -> Iterator[tuple[int, int, bool]]:
    """Yield sentences, and break one that is too long (code, JSON, a table) at a line, a comma or a space."""
    for start, end in sentence_spans(text):
        is_cut_code = end - start > longest and text.startswith(("```", "~~~"), start)
        while start < end:
            breaks = (text.rfind(mark, start + longest // 2, start + longest) for mark in ("\n", ", ", " ", ","))
            cut = end if end - start <= longest else next((at + 1 for at in breaks if at >= 0), start + longest)
            if piece := text[start:cut].strip():
                first = text.index(piece[0], start)
                yield first, first + len(piece), is_cut_code
            start = cut
