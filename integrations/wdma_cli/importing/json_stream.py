"""A cursor over JSON of any size. Streaming parsers do not report lines, and a rejected row needs its line."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

_BLOCK_CHARS = 1 << 16
_LONGEST_TOKEN = 16
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_DECODER = json.JSONDecoder(strict=False)


class BrokenJsonError(ValueError):
    """The text stops being JSON at `line`."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


class JsonStream:
    """Steps into arrays and objects, and holds no more than the value being read."""

    def __init__(self, stream: TextIO, line: int = 1) -> None:
        self._stream = stream
        self._buffer = ""
        self._position = 0
        self.line = line
        self.depth = 0

    def peek(self) -> str:
        """Return the first character of what comes next, or "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._position):
                self._advance(space.end())
            if self._position < len(self._buffer):
                return self._buffer[self._position]
            if not self._read_more():
                return ""

    def skip_line(self) -> None:
        """Pass over the rest of this line."""
        while (end := self._buffer.find("\n", self._position)) < 0 and self._read_more():
            pass
        self._advance(end if end >= 0 else len(self._buffer))

    def value(self) -> Any:
        """Read the next value whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or self._near_end(error.pos)
                if cut_short and self._read_more():
                    continue
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                raise BrokenJsonError(error.msg.lower().removesuffix(" at").removesuffix(" starting"), line) from None
            except ValueError:
                raise BrokenJsonError("a number is too long", self.line) from None
            # A number at the end of the buffer may go on in the next block.
            if not (self._near_end(end) and self._read_more()):
                self._advance(end)
                return value

    def elements(self) -> Iterator[None]:
        """Stop before each element of the array that comes next. The caller reads the element."""
        return self._between("[", "]")

    def keys(self) -> Iterator[str]:
        """Yield each key of the object that comes next. The caller reads its value."""
        for _ in self._between("{", "}"):
            if self.peek() != '"':
                raise BrokenJsonError("expecting a name in double quotes", self.line)
            key = self.value()
            self._expect(":")
            yield key

    def _between(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        self.depth += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)
        self.depth -= 1

    def _expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise BrokenJsonError(f"expecting '{mark}'" if found else "it ends too early", self.line)
        self._position += 1

    def _advance(self, end: int) -> None:
        self.line += self._buffer.count("\n", self._position, end)
        self._position = end

    def _near_end(self, position: int) -> bool:
        return len(self._buffer) - position < _LONGEST_TOKEN

    def _read_more(self) -> bool:
        # Doubling keeps the retries on one huge value linear in its size.
        block = self._stream.read(max(_BLOCK_CHARS, len(self._buffer) - self._position))
        if block:
            self._buffer, self._position = self._buffer[self._position :] + block, 0
        return bool(block)
