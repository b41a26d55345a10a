"""Bytes into text."""

import codecs
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, TextIO

from wdma_core import InvalidInputError

_HEAD_CHARS = 1 << 18
_UNICODE = re.compile("[^\x00-\x7f\udc80-\udcff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# Western words never hold four accented letters in a row, and five bytes mean nothing in Windows-1252.
_NOT_WESTERN = re.compile("[\udcc0-\udcff]{4}|[\udc81\udc8d\udc8f\udc90\udc9d]")
_DEBRIS = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00\x1a\ufeff]")


@dataclass(frozen=True)
class TextFile:
    """A file, or a member of an archive, that can be read from the start any number of times."""

    name: str
    open_bytes: Callable[[], IO[bytes]]
    encoding: str

    @classmethod
    def detect(cls, name: str, open_bytes: Callable[[], IO[bytes]], encoding: str | None) -> "TextFile":
        """Take the encoding given, or else the one that the file shows."""
        try:
            codec = codecs.lookup(encoding or _encoding_of(open_bytes)).name
            "".encode(codec)  # Refuses codecs that are not for text, such as base64.
        except LookupError:
            raise InvalidInputError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or windows-1252.") from None
        return cls(name, open_bytes, "utf-8-sig" if codec == "utf-8" else codec)

    def open(self, newline: str | None = None) -> TextIO:
        """Open it as text, with any byte-order mark removed and any line ending read as a newline."""
        return io.TextIOWrapper(self.open_bytes(), encoding=self.encoding, newline=newline)

    def head(self) -> str:
        """Read enough of the start to tell the format by."""
        with self.open() as stream:
            return stream.read(_HEAD_CHARS)


def tidy(text: str) -> str:
    """Remove what saving and pasting leave in a text: colour codes, padding and no-break spaces."""
    return _DEBRIS.sub("", text).replace("\xa0", " ")


def _encoding_of(open_bytes: Callable[[], IO[bytes]]) -> str:
    """Take Unicode if it is valid, and else Windows-1252. Statistical detectors misread short UTF-8 in silence."""
    with open_bytes() as stream:
        encoding = json.detect_encoding(stream.read(4))
    if encoding != "utf-8":
        return encoding
    with io.TextIOWrapper(open_bytes(), encoding="utf-8", errors="surrogateescape") as text:
        has_unicode, stray_line, line = False, 0, 1
        while block := text.read(_HEAD_CHARS):
            has_unicode = has_unicode or bool(_UNICODE.search(block))
            if stray := _STRAY_BYTE.search(block):
                stray_line = stray_line or line + block.count("\n", 0, stray.start())
            if stray_line and (has_unicode or _NOT_WESTERN.search(block)):
                raise InvalidInputError(
                    f"It is not UTF-8 (see line {stray_line}), UTF-16 or Windows-1252. If it is text, "
                    "name its encoding, as in --encoding shift-jis."
                )
            line += block.count("\n")
    return "cp1252" if stray_line else "utf-8"
