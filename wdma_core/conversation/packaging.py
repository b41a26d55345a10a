"""Tell a message's content from what a channel put around it."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wdma_core.conversation.acts import Acts, Edge, User
from wdma_core.conversation.voices import is_forwarded
from wdma_core.text.filler import is_filler

_DATA_URL = re.compile(
    r"(?P<image>!\[(?P<alt>[^\]\n]{0,200})\]\()?data:[\w.+/;=-]{0,200};base64,"
    r"[\w+/=%-]*+(?:(?<=[\w+/]{60})\r?\n[A-Za-z0-9+/]{60,}+={0,2})*+(?:(?<=[\w+/]{60})\r?\n[A-Za-z0-9+/]*+={1,2})?"
    r"(?(image)\)?)",
    re.ASCII,
)
# A dot would make it part of a token or an address, which redaction must see whole.
_ENCODED = re.compile(
    r"(?<![\w+/.-])(?:(?:[A-Za-z0-9+/]{60,80}\r?\n){4,}+(?:[A-Za-z0-9+/]{0,80}+(?:={1,2}|$))?"
    r"|[A-Za-z0-9+/]{200,}+={0,2}(?![\w-]|\.\w))",
    re.ASCII | re.MULTILINE,
)
_CLOCK = r"\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d{1,9})?)?"
_ZONE = r"(?: ?[AaPp][Mm]\b)?(?:Z| ?[+-]\d{2}:?\d{2}| (?:UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?"
_STAMP = re.compile(
    rf"\[[^\[\]\n]{{0,60}}?{_CLOCK}[^\[\]\n]{{0,60}}\]|\d{{4}}-\d{{2}}-\d{{2}}T{_CLOCK}{_ZONE}(?= *[\n|:-])"
)
_TIME = re.compile(rf"(?:\d{{4}}-\d{{2}}-\d{{2}}[T ])?{_CLOCK}{_ZONE}")
_BLOCK = re.compile(
    r"(?:[^\n]{1,80}:[ \t]*\r?\n)?```.{1,1500}?```"
    r"|<(?P<tag>[\w:-]{1,40})\b[^<>]{0,300}(?:/>|>.{0,1500}?</(?P=tag)>)"
    r"|(?:\[[^\[\]\n]{1,200}\][ \t]*)+|\([^()\n]{1,200}\)",
    re.DOTALL,
)
_JSON_START = re.compile(r"(?:[^\n{]{1,80}:\s{0,4})?(?=\{)")
_LINES = re.compile(r"(?:[^\n]{1,200}\n){2,12}?(?=\s*\n|-{3})|[^\n]{1,300}(?=\n)|(?:[^|\n]{1,60} \| ){1,6}")
_LAST = re.compile(r"(?:\n[^\n]{1,300}|\[[^\[\]\n]{1,200}\])\Z")
_JOINT = re.compile(r"\s*(?:(?:-{3,}|[|:–—-])\s+)?")
_VARYING = re.compile(r"\w*\d\w*|\b(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*")
_LONGEST_EDGE = 2000
_MOST_LAYERS = 3
_LONGEST_HEARTBEAT = 200
_SURE, _LIKELY, _POSSIBLE = 0.85, 0.25, 0.1


class Unwrapped(NamedTuple):
    """A message's content, and what stood before and after it."""

    text: str
    wrapping: tuple[str, str] = ("", "")
    edges: tuple[str, ...] = ()
    """The form of each block that might have been packaging, for comparing the next message with."""


def without_binary(text: str) -> str:
    """Drop encoded images and files. An image's description stays."""
    if ";base64," in text:
        text = _DATA_URL.sub(lambda found: found["alt"] or "", text)
    return _ENCODED.sub(lambda found: "" if _is_mixed(found[0]) else found[0], text)


def unwrap(text: str, acts: Acts, came_before: Callable[[str], bool]) -> Unwrapped:
    """Take off headers and footers. A block that the previous message had too needs less to count as one."""
    start, end, edges = 0, len(text), []

    def is_packaging(block: str) -> bool:
        edges.append(form := _form(block))
        block, is_repeated = block.strip(), came_before(form)
        # What says that the rest is somebody else's must stay. Only a channel's own mail header comes every time.
        if is_forwarded(block) and not (is_repeated and block.lower().startswith("from:")):
            return False
        is_introduction = block.endswith(":") and not is_repeated
        least = (
            _POSSIBLE if is_repeated else _LIKELY if _is_a_record(block) and not _is_pointed_at(text, acts) else _SURE
        )
        return not is_introduction and acts.chance(block, Edge.WRAPPER) >= least

    for _ in range(_MOST_LAYERS):
        rest = text[start:].lstrip()
        stamp = _STAMP.match(rest)
        header = stamp[0] if stamp else next(filter(is_packaging, _openings(rest)), None)
        if header is None:
            break
        start = _past_joint(text, end - len(rest) + len(header))
    body = text[start:].rstrip()
    last = _LAST.search(body, max(1, len(body) - _LONGEST_EDGE))
    if (
        last
        and "```" not in last[0]
        and not is_forwarded(body)
        and (_STAMP.fullmatch(last[0].strip()) or is_packaging(last[0]))
    ):
        end = start + len(body[: last.start()].rstrip().removesuffix("\n--").rstrip())
    return Unwrapped(text[start:end], (text[:start], text[end:]), tuple(edges))


def is_heartbeat(message: Unwrapped, acts: Acts) -> bool:
    """Tell whether a message is a scheduler's ping, or packaging with nothing but a time in it."""
    if len(message.text) > _LONGEST_HEARTBEAT:
        return False
    words = _TIME.sub("", message.text).strip()
    is_blank = not any(map(str.isalnum, words))
    if is_blank and not message.text.strip():
        return any(message.wrapping)
    is_stamped = words != message.text.strip() and not is_blank and is_filler(words)
    whole = message.wrapping[0] + message.text if is_blank else message.text
    return is_stamped or acts.chance(whole, User.HEARTBEAT) >= _SURE


def _openings(text: str) -> Iterator[str]:
    """Yield the block that a text opens with, if more follows it."""
    head = text[:_LONGEST_EDGE]
    block = _json_block(head) or next((found[0] for found in (_BLOCK.match(head), _LINES.match(head)) if found), None)
    if block and text[len(block) :].strip():
        yield block


def _is_a_record(block: str) -> bool:
    return block.startswith('{"') and "\n" not in block


def _is_pointed_at(text: str, acts: Acts) -> bool:
    """Tell whether the line after the first speaks of it."""
    return acts.does(text.strip().partition("\n")[2].strip().partition("\n")[0][:_LONGEST_HEARTBEAT], User.POINTS_BACK)


def _json_block(text: str) -> str | None:
    if (label := _JSON_START.match(text)) is None:
        return None
    try:
        return text[: json.JSONDecoder().raw_decode(text, label.end())[1]]
    except (ValueError, RecursionError):
        return None  # braces that hold no JSON


def _past_joint(text: str, position: int) -> int:
    joint = _JOINT.match(text, position)
    return joint.end() if joint else position


def _form(block: str) -> str:
    """Return what stays the same from one message's packaging to the next."""
    keys = re.findall(r'"([^"\n]{1,60})"\s*:', block)
    return " ".join(keys) or _VARYING.sub("0", block.strip().lower())


def _is_mixed(run: str) -> bool:
    """Tell whether a run mixes digits or cases, as encoded bytes do and a row of dashes or a gene does not."""
    return not (run.isdigit() or (run.isalpha() and (run.islower() or run.isupper())))
