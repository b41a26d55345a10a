"""Where the sentences of a text begin and end, in any script and in linear time."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_FENCES = ("```", "~~~")
_CLOSERS = "\"'”’»)\\]」』）*_"
_NEXT = re.compile(r"\s+(\S)")
_LIST_NUMBER = re.compile(r"[\s>*#-]*\d{1,3}")
_LONGEST_ABBREVIATION = 12
_IN_UNSPACED_TEXT = re.compile("[\u3040-\u30ff\u3400-\u9fff][!?]+[\u3040-\u30ff\u3400-\u9fff]")
_BEFORE_AN_ORDINAL = re.compile(
    r"\b(?:(?<![Ii] )[Aa]m|(?<=\w )im|[Vv]om|[Zz]u[mr]|ab|bis|[Dd]e[mnr]|die|[ms]eine[mnr]) $"
)

# These lead into more words, so they never end a sentence.
_LEADING = frozenset(
    "mr mrs ms mx dr prof sr sra rev capt sgt lt gov sen mt vs e.g i.e cf approx ca incl z.b bzw dra srta mme".split()
)
# These end a sentence only where a capital follows.
_TRAILING = frozenset(
    "etc inc ltd co corp bros jr no nr vol fig pp ext tel dept apt ave rd blvd st est min max hr hrs oz lb lbs ft al "
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri a.m p.m".split()
)
_OPENERS = re.compile(
    r"\s+(?:I|It|We|He|She|They|You|My|Our|His|Her|Their|The|This|That|There|Then|But|And|So|Now|Can|Do|What|How)\b"
)
# Inline code is matched first, so that the marks inside it are passed over.
_MARK = re.compile(rf"`[^`]{{1,200}}`|(?P<spaced>[.!?…]+)[{_CLOSERS}]*|(?P<unspaced>[。！？｡।॥؟۔։።။]+)[{_CLOSERS}]*")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, in order and without the space around it.

    Every character but white space lies in exactly one span. A line break ends a sentence, and a fenced block of code
    is a single span.
    """
    spans = []
    for start, end, is_code in _blocks(text):
        cuts = [] if is_code else _cuts(text, start, end)
        for left, right in zip([start, *cuts], [*cuts, end], strict=True):
            piece = text[left:right]
            if stripped := piece.strip():
                first = left + len(piece) - len(piece.lstrip())
                spans.append((first, first + len(stripped)))
    return spans


def sentences_of(text: str) -> list[str]:
    """Return the sentences of a text."""
    return [text[start:end] for start, end in sentence_spans(text)]


def _blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield each line of prose and each fenced block, and whether it is the latter."""
    opened: int | None = None
    for line in _LINE.finditer(text):
        is_fence = any(line[0].count(fence) % 2 for fence in _FENCES)
        if opened is not None and is_fence:
            yield opened, line.end(), True
            opened = None
        elif is_fence:
            opened = line.start() + max(line[0].rfind(fence) for fence in _FENCES)
            yield line.start(), opened, False
        elif opened is None:
            yield line.start(), line.end(), False
    if opened is not None:
        yield opened, len(text), True


def _cuts(text: str, start: int, end: int) -> list[int]:
    numbered = _LIST_NUMBER.match(text, start, end)
    first = numbered.end() + 1 if numbered and text.startswith(".", numbered.end()) else start
    return [mark.end() for mark in _MARK.finditer(text, first, end) if _ends_sentence(text, mark, end)]


def _ends_sentence(text: str, mark: re.Match[str], end: int) -> bool:
    if mark["unspaced"] or _IN_UNSPACED_TEXT.match(text, max(0, mark.start() - 1), end):
        return True
    following = _NEXT.match(text, mark.end(), end) if mark["spaced"] else None
    if following is None:
        return False
    if mark[0] != ".":
        trails_off = mark["spaced"][-1] in ".…" or mark[0] != mark["spaced"]
        return not (trails_off and following[1].islower())
    before = text[max(0, mark.start() - _LONGEST_ABBREVIATION) : mark.start()]
    word = re.split(r"[\s(\[\"“]", before)[-1]
    if word.lower() in _LEADING or _is_ordinal(text, mark, word):
        return False
    is_initial = (len(word) == 1 and word.isupper()) or word == "St"
    if is_initial or (word[-2:-1] == "." and word[-1].isupper()):
        return _OPENERS.match(text, mark.end(), end) is not None
    return word.lower() not in _TRAILING or following[1].isupper()


def _is_ordinal(text: str, mark: re.Match[str], word: str) -> bool:
    """German writes "am 3. Mai" and "im 4. Stock"."""
    start = mark.start() - len(word)
    return word.isdigit() and _BEFORE_AN_ORDINAL.search(text, max(0, start - _LONGEST_ABBREVIATION), start) is not None
