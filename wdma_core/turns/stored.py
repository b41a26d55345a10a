"""The few words that a turn needs and that no memory keeps. Each is stored once, however many turns name it."""

from collections.abc import Iterable
from typing import TypeVar

from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen
from wdma_core.storage.documents import Collection

_RENEWED_EVERY = 500  # traces
_KEY_LENGTH = 16


class Asker(Frozen):
    """Who made some recalls."""

    agent: str | None = None
    project: str | None = None
    session: str | None = None
    needed_through: int = 0
    """No later trace than this names it."""


class Quote(Frozen):
    """The line of an alert, a lesson or a summary, which is used up or rewritten as time goes on."""

    line: str
    text: str
    agent: str | None = None
    project: str | None = None
    needed_through: int = 0
    """No later trace than this names it."""


ASKERS = Collection("askers", Asker, exported=False)
QUOTES = Collection("quotes", Quote, exported=False)
Kept = TypeVar("Kept", Asker, Quote)


def key_of(work: Work, *parts: object) -> str:
    """Return the name by which a trace knows something that it may not hold."""
    return work.digest(*parts)[:_KEY_LENGTH]


def keep(work: Work, collection: Collection[Kept], key: str, document: Kept, sources: Iterable[str] = ()) -> None:
    """Keep a document for as long as the next trace. Most calls find that it already is, and write nothing."""
    if work.state.name is None or not work.has_consent(work.scope.session, None):
        return
    known = work.tx.documents.get(collection, key)
    if known is None or known.needed_through <= work.state.traces:
        renewed = document.but(needed_through=work.state.traces + _RENEWED_EVERY)
        work.tx.documents.put(collection, key, renewed, sources=sources)


def drop_unneeded(work: Work, collection: Collection[Kept]) -> int:
    """Drop the documents whose traces have all been pruned, and count them."""
    kept = work.tx.documents.scan(collection) if work.state.pruned else {}
    keys = [key for key, each in kept.items() if each.needed_through <= work.state.pruned]
    work.tx.documents.delete(collection, *keys)
    return len(keys)
