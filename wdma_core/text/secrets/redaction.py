"""Replacing secrets while leaving the text around them, and the validity of JSON, as they were."""

import json
import re

from wdma_core.text.secrets.cards import card_spans
from wdma_core.text.secrets.shapes import Span, shaped_spans
from wdma_core.text.secrets.stated import is_secret_field, stated_spans

PLACEHOLDER = "[redacted]"

_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_VALUE = re.compile(rf"(?:(?P<key>{_STRING})\s*+:\s*+(?=[\"\d-]))?(?P<value>{_STRING}|-?\d[\d.eE+-]*+)")


def redact(text: str) -> str:
    """Replace keys, tokens, passwords and card numbers with `[redacted]`. Doing it twice changes nothing more."""
    if _is_json(text):
        return _JSON_VALUE.sub(_redact_json_value, text)
    return _redact_plain(text)


def _redact_plain(text: str, label: str = "") -> str:
    spans: list[Span] = sorted([*shaped_spans(text), *stated_spans(text), *card_spans(text, label)])
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], PLACEHOLDER]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _redact_json_value(match: re.Match[str]) -> str:
    """Judge one value with its escapes undone, and write it back only if it changed."""
    written = match["value"]
    key = json.loads(match["key"]) if match["key"] else ""
    value = json.loads(written) if written.startswith('"') else written
    if is_secret_field(key, value):
        clean = PLACEHOLDER
    else:
        clean = redact(value) if _is_json(value) else _redact_plain(value, key)
    before = match.string[match.start() : match.start("value")]
    if (clean_key := _redact_plain(key)) != key:
        before = json.dumps(clean_key) + before[len(match["key"]) :]
    return before + (written if clean == value else json.dumps(clean, ensure_ascii=written.isascii()))
