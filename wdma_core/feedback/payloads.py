"""Read a tool's result by its structure: the envelope that it comes in, and the message inside."""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from wdma_core.text.arguments import leaves

_LARGEST_LITERAL = 20_000
_RECORD_FIELDS, _PROSE_WORDS = 3, 3
_TAG = re.compile(r"</?[A-Za-z?][^<>]{0,200}>")

_ERROR_KEYS = ("error", "errors", "err", "exception", "errormessage", "errormsg", "errorcode", "errortype", "fault")
_MESSAGE_KEYS = ("errordescription", "message", "msg", "detail", "details", "reason", "description", "title", "stderr")
_CODE_KEYS = ("status", "statuscode", "httpstatus", "code")
_EXIT_KEYS = ("exitcode", "returncode", "exitstatus")
_WRAPPER_KEYS = ("result", "output", "content", "text", "response", "body")
_TRANSPORT_KEYS = ("requestid", "traceid", "timestamp", "path", "instance", "headers", "retryafter", "jsonrpc")
_OTHER_KEYS = ("data", "type", "hint", "field", "documentationurl", "stdout")
_ENVELOPE_KEYS = frozenset(
    _ERROR_KEYS + _MESSAGE_KEYS + _CODE_KEYS + _EXIT_KEYS + _WRAPPER_KEYS + _TRANSPORT_KEYS + _OTHER_KEYS
)
_NOTHING = ("", "0", "none", "null", "false", "ok", "no error", "success", "n/a")


def parsed(text: str) -> object:
    """Return the JSON or Python literal that the text is, or None when it is prose."""
    if not text.startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if len(text) > _LARGEST_LITERAL or not text.startswith(("{'", "[{'")):
            return None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def error_message(text: str) -> str:
    """Return the part of a failed result that says what went wrong."""
    return message_of(text.strip(), parsed(text.strip()))


def message_of(text: str, payload: object) -> str:
    """Return the message of a result that has been parsed: that of its envelope, or else its longest prose."""
    if payload is None:
        is_markup = text.startswith("<") and text.endswith(">")
        return ("\n".join(filter(None, map(str.strip, _TAG.split(text)))) if is_markup else "") or text
    prose = (leaf for _, leaf in leaves(payload) if isinstance(leaf, str) and len(leaf.split()) >= _PROSE_WORDS)
    return _message_in(payload) or max(prose, key=len, default=text)


def says_failed(payload: object, arguments: Mapping[str, Any]) -> bool | None:
    """Tell from its fields whether a parsed result is an error. None leaves that to its words."""
    if isinstance(payload, list):  # Several rows are data. One row may be an envelope or a content block.
        payload = payload[0] if len(payload) == 1 and isinstance(payload[0], dict) else {}
    if not isinstance(payload, dict):
        return None
    fields = _fields(payload)
    if fields.get("iserror") is True:
        return True
    # A record with fields of its own, such as a failed job that was looked up, is an answer and not an error.
    own = len(fields.keys() - _ENVELOPE_KEYS - _fields(arguments).keys() - {"ok", "success"})
    for flag in ("ok", "success"):
        if isinstance(fields.get(flag), bool):
            return not fields[flag] and own < _RECORD_FIELDS
    status = str(fields.get("status", "")).lower()
    if codes := [fields[key] for key in _EXIT_KEYS if isinstance(fields.get(key), int)]:
        return any(codes) and (own < _RECORD_FIELDS or "stderr" in fields)
    if not fields or status in ("ok", "success"):
        return False
    if own >= _RECORD_FIELDS:
        return False
    if any(_states_error(fields.get(key)) for key in _ERROR_KEYS):
        return not fields.get("data") and not (status == "failed" and own)
    is_bare = not own and not (fields.keys() - _ENVELOPE_KEYS and status)
    has_code = status in ("fail", "failed", "failure") or any(_is_error_code(fields.get(key)) for key in _CODE_KEYS)
    detail = fields.get("detail")
    is_invalid = isinstance(detail, list) and any(isinstance(entry, dict) and "msg" in entry for entry in detail)
    return True if status == "error" or (is_bare and (has_code or is_invalid)) else None


def is_wrapper(payload: object) -> bool:
    """Tell whether a parsed result has no fields of its own, so that its message is all that it says."""
    inner = payload[0] if isinstance(payload, list) and payload else payload
    return not isinstance(inner, dict) or _fields(inner).keys() <= _ENVELOPE_KEYS


def _states_error(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() not in _NOTHING
    return value is True or (isinstance(value, dict | list) and bool(value)) or _is_error_code(value)


def _is_error_code(value: object) -> bool:
    return isinstance(value, int | str) and re.fullmatch(r"[45]\d\d", str(value)) is not None


def _fields(payload: Mapping[Any, Any]) -> dict[str, Any]:
    return {re.sub(r"[_\- ]", "", str(key).lower()): value for key, value in payload.items()}


def _message_in(payload: object, depth: int = 0) -> str:
    if isinstance(payload, str):
        return payload
    if depth > 4 or not payload:
        return ""
    if isinstance(payload, list):
        return _message_in(payload[0], depth + 1)
    if not isinstance(payload, dict):
        return ""
    fields = _fields(payload)
    found = (_message_in(fields.get(key), depth + 1) for key in (*_ERROR_KEYS, *_MESSAGE_KEYS))
    parts = list(dict.fromkeys(filter(None, found)))[:2]
    return ": ".join(parts) or next(
        filter(None, (_message_in(fields.get(k), depth + 1) for k in (*_WRAPPER_KEYS, "stdout"))), ""
    )
