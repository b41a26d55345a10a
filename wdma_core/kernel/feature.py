"""How a feature declares its stored types, its upkeep, and what erasure and export do with its state."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from wdma_core.kernel.work import Access, Work, write
from wdma_core.records.memory import Record
from wdma_core.storage.documents import Collection, RawDocument
from wdma_core.text.quotes import Quotes

RETRY = timedelta(minutes=1)
"""How long upkeep waits before it tries again what it could not finish."""


class OnErase(Enum):
    """What erasing an owner does to a field of their state."""

    RESET = auto()
    KEEP = auto()
    SKIP_AHEAD = auto()
    """For a position among the owner's records, which moves past all that were erased."""


class Fate(NamedTuple):
    """What erasure and export do with one field of `OwnerState`."""

    on_erase: OnErase
    exported: bool = False


@dataclass
class Visit:
    """One round of upkeep for one owner."""

    access: Access
    was_asked_for: bool
    """Whether a caller waits for it in `maintain()`."""
    problems: list[str]
    is_unfinished: bool = False
    """Set by a job that the owner must fall due again for."""


class Stage(IntEnum):
    """The order of jobs. Within a stage it is that of their features."""

    OWN = auto()
    LLM = auto()
    TIDYING = auto()


class Job(NamedTuple):
    """Some upkeep. Each step commits and yields counts of what it did, so that a crash or a close loses nothing."""

    steps: Callable[[Visit], Iterable[Counter[str]]]
    next_due: Callable[[Work], datetime | None] = lambda _: None
    stage: Stage = Stage.OWN


class Edit(NamedTuple):
    """A document, and what is to stand in its place, if anything."""

    collection: Collection[Any]
    key: str
    rest: Any = None


def _nothing(*_: object) -> None:
    return None


@dataclass(frozen=True, kw_only=True)
class Feature:
    """All that the rest of the core needs to know of a feature. `pipeline/features.py` lists them."""

    collections: Sequence[Collection[Any]] = ()
    """Erasing an owner deletes them all, and forgetting a memory deletes the documents that name it as a source."""
    state: Mapping[str, Fate] = field(default_factory=dict)
    """Its fields of `OwnerState`."""
    jobs: Sequence[Job] = ()
    before_commit: Callable[[Work], None] = _nothing
    quoting: Callable[[Work, Quotes], Iterable[Edit]] = lambda *_: ()
    """Finds its documents that hold forgotten words without naming their memory. It only reads."""
    on_forget: Callable[[Work, Quotes], None] = _nothing
    """Takes those words out of what it holds in the process."""
    on_delete: Callable[[Work, Sequence[Record]], None] = _nothing
    """Runs before records, or sentences of them, are destroyed."""
    on_erase: Callable[[Work], None] = _nothing
    after_deleting: Callable[[Work], None] = _nothing
    """Runs once at the end of any deletion, erasure included."""
    on_load: Callable[[Work, RawDocument], RawDocument] = lambda _, document: document
    """Fits one of its exported documents to the store that takes it in."""


def until_done(step: Callable[[Work], Counter[str]]) -> Callable[[Visit], Iterator[Counter[str]]]:
    """Make a job's steps of a function that does one batch, in a transaction of its own."""

    def steps(visit: Visit) -> Iterator[Counter[str]]:
        while done := +write(visit.access, step):
            yield done

    return steps


def llm_job(ask: Callable[[Access], int], waiting: Collection[Any]) -> Job:
    """Make the job of a function that asks the LLM about one of some waiting documents."""

    def steps(visit: Visit) -> Iterator[Counter[str]]:
        while count := ask(visit.access):
            yield Counter(llm_calls=count)

    return Job(steps, lambda work: retry_due(work, waiting) if work.llm else None, Stage.LLM)


def due_in(collection: Collection[Any]) -> Callable[[Work], datetime | None]:
    """Make the `next_due` of a job that works through a collection."""
    return lambda work: work.tx.documents.next_due(collection)


def retry_due(work: Work, collection: Collection[Any]) -> datetime | None:
    """Return when to look again at documents that wait for something outside, which must not keep the worker busy."""
    due = work.tx.documents.next_due(collection)
    return due and max(due, work.now + RETRY)
