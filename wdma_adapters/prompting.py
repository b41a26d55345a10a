"""Send a chat's earlier turns again exactly as they were sent, so that its prompt only grows.

Claude refuses a thinking block unless all before it is unchanged, and every provider's prompt cache needs the same.
So each turn's context is kept in the store, and each thinking block is sealed with a digest of what preceded it. One
whose seal no longer fits, after erasure or trimming, is left out.
"""

import hashlib
import json
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.outage import tolerating

ACKNOWLEDGEMENT = "Noted."
"""The assistant's turn after a context that has to be a message of its own, since roles must alternate."""
_STEP = "step:"
_MADE_UP = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Line(NamedTuple):
    """One message, as far as sending it again is concerned."""

    role: str
    text: str
    names: tuple[str, ...] = ()
    """What a context beside it is kept under."""
    rest: Any = None
    """Its calls and other blocks, as JSON data."""
    thinking: Any = None
    """Its signed thinking blocks, as JSON data."""


class Seal:
    """A running digest of what the model is sent."""

    def __init__(self) -> None:
        self._digest = hashlib.blake2b(digest_size=16)

    def name(self, line: Line) -> str:
        """Return the name of a message's thinking, were it to come next."""
        digest = self._digest.copy()
        digest.update(_encoded(line.thinking))
        return f"seal:{digest.hexdigest()}"

    def add(self, line: Line, context: str = "") -> None:
        """Take in the next message."""
        self._digest.update(_encoded(f"{line.role}\0{context}\0{line.text}\0"))
        if line.rest or line.thinking:
            self._digest.update(_encoded([line.rest, line.thinking]))


class Replay:
    """What one chat's model has been shown, read once for one model call. All calls block."""

    def __init__(self, binding: Binding, user: str, session: str | None, opening: str) -> None:
        """`opening` is the chat's first words, by which it is known where nobody named it."""
        self.chat = session if session and not _MADE_UP.fullmatch(session) else f"~{chained('', 'user', opening)}"
        self._binding, self._user, self._session = binding, user, session
        self._shown: Mapping[str, Any] = {}
        self._seal = Seal()
        self.is_read = False
        with tolerating(binding.on_outage, "earlier context"):
            self._shown, self.is_read = open_memory(binding, user, session).chat(self.chat).shown(), True

    def known(self, names: Iterable[str]) -> str | None:
        """Return the first of a message's names under which a turn was kept."""
        return next((name for name in names if name in self._shown), None)

    def context(self, names: Iterable[str]) -> str:
        """Return what stood beside a message."""
        return str(self._shown[name].text) if (name := self.known(names)) else ""

    def between_calls(self) -> list[str]:
        """Return all that stood behind tools' results."""
        return list(dict.fromkeys(each.text for name, each in self._shown.items() if name.startswith(_STEP)))

    def trace_id(self, names: Iterable[str]) -> str | None:
        """Return the trace of the recall for a message."""
        return self._shown[name].trace_id if (name := self.known(names)) else None

    def unsealed(self, lines: Sequence[Line], contexts: Mapping[int, str], also: Container[str] = ()) -> set[int]:
        """Return the positions whose thinking must be left out when these lines are sent with these contexts."""
        self._seal, broken = Seal(), set()
        for position, line in enumerate(lines):
            if line.thinking and (name := self._seal.name(line)) not in self._shown and name not in also:
                broken.add(position)
            self._seal.add(line._replace(thinking=None) if position in broken else line, contexts.get(position, ""))
        return broken

    def seal(self, lines: Iterable[Line], context: str = "") -> list[str]:
        """Keep that these messages followed what `unsealed` last saw, each with `context`, and return the new seals."""
        names = []
        for line in lines:
            names += [self._seal.name(line)] if line.thinking else []
            self._seal.add(line, context)
        if names:
            with tolerating(self._binding.on_outage, "record of thinking"):
                open_memory(self._binding, self._user, self._session).chat(self.chat).note(names)
        return names


def chained(previous: str, role: str, text: str) -> str:
    """Name a message by all that led up to it, for callers who send their history anew and without ids."""
    return hashlib.blake2b(_encoded(f"{previous}\0{role}\0{text}"), digest_size=12).hexdigest()


def names_of(id: str | None, chain: str) -> tuple[str, ...]:
    """Return the names of a user's message."""
    return (f"id:{id}", chain) if id else (chain,)


def step_names(question: Sequence[str], number: int, call_id: str, text: str) -> tuple[str, ...]:
    """Return the names of a tool's result, which is the message of that `number` after the user's."""
    return tuple(f"{_STEP}{chained(name, f'{number} {call_id}', text)}" for name in question)


def _encoded(value: object) -> bytes:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
    return text.encode(errors="replace")
