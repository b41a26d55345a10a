"""The second pass: messages go to the core in chunks, so memory stays flat and a rerun picks up where one stopped."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from wdma_cli.importing.plan import Plan, Ready
from wdma_cli.importing.rows import Rejected
from wdma_core import IncompleteWriteError, InvalidInputError, Memory, Receipt

_CHUNK = 128
_LONGEST_CHUNK = 2048
_RETRIES = 4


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

    memory = memory.begin()
    for chunk in _chunks(plan.messages(), refuse):
        sessions: defaultdict[str, list[Ready]] = defaultdict(list)
        for ready in chunk:
            sessions[ready.session].append(ready)
        for session, messages in sessions.items():
            receipts = _store(memory, session, messages, refuse)
            tally.outcomes.update(receipt.reason for receipt in receipts)
            tally.read += len(receipts)
            if any(receipt.overtaken for receipt in receipts):
                raise IncompleteWriteError(
                    "Something of this user's was deleted during the import, so it stopped. "
                    "If the file should still go in, run the same command again."
                )
        yield


def _chunks(entries: Iterable[Ready | Rejected], refuse: Callable[[Rejected], None]) -> Iterator[list[Ready]]:
    """Cut before a user's message, so that a turn's tool calls, errors and recoveries stay together."""
    chunk: list[Ready] = []
    for entry in entries:
        if isinstance(entry, Rejected):
            refuse(entry)
            continue
        if len(chunk) >= _room_before(entry):
            yield chunk
            chunk = []
        chunk.append(entry)
    yield chunk


def _room_before(entry: Ready) -> int:
    """Return how full a chunk must be to end before a message. A result is the last to be cut from its call."""
    role = entry.message.get("role")
    return _CHUNK if role == "user" else 2 * _LONGEST_CHUNK if role in ("tool", None) else _LONGEST_CHUNK


def _store(memory: Memory, session: str, messages: list[Ready], refuse: Callable[[Rejected], None]) -> list[Receipt]:
    """The core refuses a batch whole, so take out the message it names and offer the rest again.

    Each offer checks the batch from its start, so one with many faults is halved.
    """
    for _ in range(_RETRIES):
        if not messages:
            return []
        try:
            return memory.remember_messages([ready.message for ready in messages], session=session)
        except InvalidInputError as error:
            if error.position is None:  # The session's name is at fault.
                for ready in messages:
                    refuse(Rejected(ready.place, str(error)))
                return []
            refuse(Rejected(messages.pop(error.position).place, str(error.__cause__)))
    quarter = len(messages) // 4
    cut = min(
        range(quarter + 1, len(messages) - quarter),
        key=lambda place: (_room_before(messages[place]), abs(2 * place - len(messages))),
        default=0,
    )
    return _store(memory, session, messages[:cut], refuse) + _store(memory, session, messages[cut:], refuse)
