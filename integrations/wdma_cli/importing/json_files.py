"""JSON and JSON Lines: finds the messages, however the file wraps them."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from wdma_cli.importing.chatgpt import chatgpt_rows, is_chatgpt
from wdma_cli.importing.claude import claude_rows
from wdma_cli.importing.decoding import TextFile
from wdma_cli.importing.json_stream import BrokenJsonError, JsonStream
from wdma_cli.importing.names import known_fields, plain
from wdma_cli.importing.open_webui import is_open_webui, open_webui_rows
from wdma_cli.importing.responses import is_item, is_response, response_rows
from wdma_cli.importing.rows import LeftOut, Rejected, Row, about
from wdma_cli.importing.shapes import object_of

_MESSAGE_LISTS = {"messages", "chatmessages", "chathistory", "history", "conversation", "turns", "transcript"}
_OTHER_LISTS = {"conversations", "sessions", "chats", "threads", "results", "memories", "data", "items", "records"}
_WRAPPERS = {"chatstore", "values"}
_BY_SESSION = {"store", "sessions", "conversations"}
_SPOOL_BYTES = 1 << 20
_LINES_SAMPLED = 20
_DEEPEST = 32  # Each wrapper copies the rows inside it once more.


class OurExportError(Exception):
    """The file is what `wdma export` writes, which is loaded whole and has no rows."""

    def __init__(self, file: TextFile) -> None:
        super().__init__(file.name)
        self.file = file


def is_json_lines(head: str) -> bool:
    """Tell by content, since either kind of file turns up under the other's suffix."""
    lines = [line for line in head.split("\n", 10 * _LINES_SAMPLED) if line.strip()[:1] not in "#/`"]
    lines = lines[:_LINES_SAMPLED]
    whole = [line for line in lines if _is_container(line)]
    opens_document = len(lines) < 2 or lines[0].rstrip().endswith(("[", "{", ","))
    return bool(whole) and not opens_document


def _is_container(line: str) -> bool:
    try:
        return line[0] in "{[" and isinstance(json.loads(line), dict | list)
    except (ValueError, RecursionError):
        return False


def json_rows(file: TextFile) -> Iterator[Row | Rejected]:
    """Read a JSON document up to its end, or up to the place where it breaks."""
    with file.open() as text:
        stream = JsonStream(text)
        try:
            yield from _Walk(file).document(stream)
        except BrokenJsonError as error:
            yield Rejected(f"line {error.line}", f"not valid JSON ({error}); nothing after it could be read")
        except RecursionError:
            yield Rejected(f"line {stream.line}", "nested too deeply; nothing after it could be read")


def json_lines_rows(file: TextFile) -> Iterator[Row | Rejected]:
    """Read each line by itself, so that a broken one costs only that line."""
    walk = _Walk(file)
    with file.open() as text:
        for number, line in enumerate(text, 1):
            try:
                yield from list(walk.document(JsonStream(io.StringIO(line.rstrip()), number), is_line=True))
            except BrokenJsonError as error:
                yield Rejected(f"line {number}", f"not valid JSON ({error})")
            except RecursionError:
                yield Rejected(f"line {number}", "nested too deeply")


class _Walk:
    """One pass over a file. It numbers the conversations that have no name."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._unnamed = (f"imported-{number}" for number in count(1))

    def document(self, stream: JsonStream, *, is_line: bool = False) -> Iterator[Row]:
        while opening := stream.peek():
            if opening in "#/`":  # A comment, or the fence round JSON copied from a chat.
                stream.skip_line()
            else:
                yield from self._array(stream) if opening == "[" and not is_line else self._value(stream)

    def _value(self, stream: JsonStream) -> Iterator[Row]:
        if stream.depth > _DEEPEST:
            raise RecursionError
        if stream.peek() == "{":
            yield from self._object(stream)
        elif stream.peek() == "[":
            yield from _within(self._array(stream), {"session": next(self._unnamed)})
        else:
            yield Row(f"line {stream.line}", stream.value())

    def _array(self, stream: JsonStream) -> Iterator[Row]:
        for _ in stream.elements():
            yield from self._value(stream)

    def _object(self, stream: JsonStream) -> Iterator[Row]:
        place = f"line {stream.line}"
        fields: dict[str, Any] = {}
        lists: set[str] = set()
        # A conversation's name and date may come after its messages, so those wait in a spool.
        with SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="ascii") as spool:
            try:
                for key in stream.keys():  # noqa: SIM118 - not a mapping
                    if key == "wdma_export":
                        raise OurExportError(self._file)
                    if (rows := self._nested(plain(key), stream)) is None:
                        fields[key] = stream.value()
                        continue
                    lists.add(plain(key))
                    for row in rows:
                        spool.write(_spooled(row))
            except BrokenJsonError:
                yield from self._replay(spool, fields, lists)
                raise
            is_message = not spool.tell() and "text" in known_fields(fields)
            if is_open_webui(fields):
                yield from open_webui_rows(place, fields, self._unnamed)
            elif "results" in lists and is_item(fields):  # What a search found is no list of messages.
                yield Row(place, {**fields, "results": [object_of(row.fields) for row in _unspooled(spool)]})
            else:
                yield from self._replay(spool, fields, lists) if lists and not is_message else _leaf(place, fields)

    def _nested(self, key: str, stream: JsonStream) -> Iterator[Row] | None:
        if stream.depth > _DEEPEST:
            raise RecursionError
        opening = stream.peek()
        if opening == "[" and (key in _MESSAGE_LISTS or key in _OTHER_LISTS):
            return self._array(stream)
        if opening == "{" and key in _WRAPPERS:
            return self._object(stream)
        if opening == "{" and key in _BY_SESSION:
            return self._sessions(stream)
        return None

    def _sessions(self, stream: JsonStream) -> Iterator[Row]:
        for name in stream.keys():  # noqa: SIM118 - not a mapping
            rows = self._array(stream) if stream.peek() == "[" else self._value(stream)
            yield from _within(rows, about(session=name))

    def _replay(self, spool: IO[str], fields: Mapping[str, Any], lists: set[str]) -> Iterator[Row]:
        known = known_fields(fields)
        if "session" not in known and (lists & _MESSAGE_LISTS or "conversations" in lists):
            known["session"] = known.get("id") or next(self._unnamed)
        rows = claude_rows(_unspooled(spool), fields) if "chatmessages" in lists else _unspooled(spool)
        return _within(rows, about(session=known.get("session"), at=known.get("at"), owner=known.get("owner")))


def _spooled(row: Row) -> str:
    left_out = row.fields.name if isinstance(row.fields, LeftOut) else None
    return json.dumps([row.place, None if left_out else row.fields, row.conversation, left_out]) + "\n"


def _unspooled(spool: IO[str]) -> Iterator[Row]:
    spool.seek(0)
    for place, fields, conversation, left_out in map(json.loads, spool):
        yield Row(place, LeftOut[left_out] if left_out else fields, conversation)


def _leaf(place: str, fields: dict[str, Any]) -> Iterator[Row]:
    if is_chatgpt(fields):
        yield from chatgpt_rows(place, fields)
    elif is_response(fields):
        yield from response_rows(place, fields)
    elif fields and not known_fields(fields) and all(isinstance(value, list) for value in fields.values()):
        for session, messages in fields.items():
            yield from (Row(place, message, about(session=session)) for message in messages)
    else:
        yield Row(place, fields)


def _within(rows: Iterator[Row], conversation: Mapping[str, Any]) -> Iterator[Row]:
    return (replace(row, conversation={**conversation, **row.conversation}) for row in rows)
