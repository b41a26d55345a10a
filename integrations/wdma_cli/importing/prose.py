"""Markdown and plain text: a saved chat is read turn by turn, and anything else paragraph by paragraph."""

import re
from collections.abc import Iterable, Iterator

from wdma_cli.importing.decoding import TextFile, tidy
from wdma_cli.importing.names import role_of
from wdma_cli.importing.rows import Row

# "User: ...", "**Assistant:** ...", "[2026-03-04 10:00] You said: ...", "## Human"
_TURN = re.compile(
    r"[ \t>]{0,8}(?:\[(?P<at>[^\]]{6,40})\] {0,3})?(?P<heading>#{1,6} )?[*_]{0,2}(?P<who>[^\W\d_]{2,12})(?: said)?"
    r"[*_]{0,2}(?: ?[:：][*_]{0,2}|(?(heading)\s{0,8}$|(?!)))"
)
_PLAIN_LABEL = re.compile(r"(?i)user|human|assistant|ai|bot|chatbot|chatgpt|gpt|claude|gemini")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")
_RULE = re.compile(r"[-=*_]{3,}")
_FENCES = ("```", "~~~")
_SENTENCE_ENDS = tuple(".!?。！？")
_LONGEST_PARAGRAPH_LINES = 200
_LONGEST_HEADING = 1000  # It is repeated over each paragraph.


def is_chat(head: str) -> bool:
    """Tell whether both sides speak, starting near the top. A document that only quotes a chat is not one."""
    roles = [_role(line) for _, line, is_code in _lines(head.split("\n")) if line.strip() and not is_code]
    return any(roles[:3]) and {"user", "assistant"} <= set(roles)


def chat_rows(file: TextFile) -> Iterator[Row]:
    """Yield each turn. A title above the first is passed over."""
    turn: re.Match[str] | None = None
    start, said = 0, list[str]()

    def finished() -> Iterator[Row]:
        if turn:
            yield Row(f"line {start}", {"role": turn["who"], "content": "\n".join(said), "at": turn["at"]})

    plain_labels = {_role(line) for line in file.head().split("\n") if _PLAIN_LABEL.fullmatch(_label(line))}

    def opens_turn(line: str) -> bool:
        """Where the speakers go by other names, "Model: XPS 13" and "System: Ubuntu" are part of a message."""
        if _role(line) == "system":
            return turn is None
        return bool(_role(line)) and (_role(line) not in plain_labels or bool(_PLAIN_LABEL.fullmatch(_label(line))))

    with file.open() as text:
        for number, line, is_code in _lines(text):
            if not is_code and opens_turn(line) and (opening := _TURN.match(line)):
                yield from finished()
                turn, start, said = opening, number, [line[opening.end() :]]
            elif is_code or not _RULE.fullmatch(line):
                said.append(line)
    yield from finished()


def document_rows(file: TextFile, source: str | None) -> Iterator[Row]:
    """Yield the paragraphs of a file."""
    with file.open() as text:
        yield from paragraph_rows(text, file.name, source or "document")


def paragraph_rows(text: Iterable[str], origin: str, source: str) -> Iterator[Row]:
    """Yield each paragraph and list item under its heading, without which "- peanuts" would say nothing."""
    # The id is constant so that a paragraph is known by its text, wherever an edit moves it.
    about = {"id": "paragraph", "source": source, "origin": origin}
    titles: list[str] = []
    lead_in: list[str] = []
    waiting: Row | None = None  # A heading or lead-in is stored by itself only when nothing follows it.
    for number, block in _blocks(text):
        place = f"line {number}"
        if _HEADING.match(block) and len(block) <= _LONGEST_HEADING:
            yield from filter(None, [waiting])
            titles, lead_in = [block.strip("# \t")], []
            waiting = Row(place, {**about, "content": titles[0]})
            continue
        bullet = _BULLET.match(block)
        if lead_in and not bullet:
            yield from filter(None, [waiting])
            lead_in = []
        row = Row(place, {**about, "content": "\n".join([*titles, *lead_in, block[bullet.end() if bullet else 0 :]])})
        if block.endswith(":") and not bullet and "\n" not in block and len(block) <= _LONGEST_HEADING:
            lead_in, waiting = [block], row
        else:
            waiting = None
            yield row
    yield from filter(None, [waiting])


def _blocks(text: Iterable[str]) -> Iterator[tuple[int, str]]:
    start = 0
    block: list[str] = []
    for number, line, is_code in _lines(text):
        is_gap = not is_code and (not line or bool(_RULE.fullmatch(line)))
        is_full = len(block) >= _LONGEST_PARAGRAPH_LINES or (len(block) == 1 and _HEADING.match(block[0]))
        if block and (is_gap or is_full or (not is_code and _starts_block(line, block[-1]))):
            yield start, "\n".join(block).strip()
            block = []
        if not is_gap:
            start = start if block else number
            block.append(line)
    if block:
        yield start, "\n".join(block).strip()


def _starts_block(line: str, previous: str) -> bool:
    """Tell whether a new block starts here though no blank line says so."""
    one_per_line = previous.endswith(_SENTENCE_ENDS) and not line[0].isspace() and not line[0].islower()
    return bool(one_per_line or _HEADING.match(line) or _BULLET.match(line))


def _lines(text: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
    """Number the lines, and mark those of fenced code, fences included."""
    in_code = False
    for number, line in enumerate(map(tidy, text), 1):
        is_fence = line.lstrip().startswith(_FENCES)
        yield number, line.rstrip(), in_code or is_fence
        in_code ^= is_fence


def _label(line: str) -> str:
    turn = _TURN.match(line)
    return turn["who"] if turn else ""


def _role(line: str) -> str | None:
    return role_of(_label(line))
