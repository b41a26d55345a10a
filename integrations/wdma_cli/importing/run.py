"""The second pass: messages go to the core in chunks, so memory stays flat and a rerun picks up where one stopped."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from wdma_cli.importing.plan import Plan, Ready
from wdma_cli.importing.rows import Rejected
from wdma_core import InvalidInputError, Memory

_CHUNK = 128
_LONGEST_CHUNK = 2048


@dataclass
class Tally:
    """What has become of a source's messages so far."""

    read: int = 0
    rejected: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    """How many receipts gave each reason."""


def import_messages(plan: Plan, memory: Memory, tally: Tally, reject: Callable[[Rejected], None]) -> Iterator[None]:
    """Store the plan's messages. Yields after each chunk."""

    def refuse(row: Rejected) -> None:
        tally.read += 1
        tally.rejected += 1
        reject(row)

    for chunk in _chunks(plan.messages(), refuse):
        sessions: defaultdict[str, list[Ready]] = defaultdict(list)
        for ready in chunk:
            sessions[ready.session].append(ready)
        for session, messages in sessions.items():
            tally.outcomes.update(_store(memory, session, messages, refuse))
            tally.read += len(messages)
        yield


def _chunks(entries: Iterable[Ready | Rejected], refuse: Callable[[Rejected], None]) -> Iterator[list[Ready]]:
    """Cut before a user's message, so that a turn's tool calls, errors and recoveries stay together."""
    chunk: list[Ready] = []
    for entry in entries:
        if isinstance(entry, Rejected):
            refuse(entry)
            continue
        role = entry.message["role"]
        if (len(chunk) >= _CHUNK and role == "user") or (len(chunk) >= _LONGEST_CHUNK and role != "tool"):
            yield chunk
            chunk = []
        chunk.append(entry)
    yield chunk


def _store(memory: Memory, session: str, messages: list[Ready], refuse: Callable[[Rejected], None]) -> list[str]:
    """The core refuses a batch whole, so take out the message it names and offer the rest again."""
    while messages:
        try:
            receipts = memory.remember_messages([ready.message for ready in messages], session=session)
        except InvalidInputError as error:
            if error.position is None:
                raise
            refuse(Rejected(messages.pop(error.position).place, str(error.__cause__)))
        else:
            return [receipt.reason for receipt in receipts]
    return []
