"""The short-term chats that memory objects keep in place of a framework's buffer."""

from collections.abc import Callable
from typing import Any

from wdma_core.engine.work import Work
from wdma_core.records.base import Frozen
from wdma_core.storage.documents import Collection

Message = dict[str, Any]


class _Line(Frozen):
    message: Message


_CHATS = Collection("chats", _Line)


def messages(work: Work, session: str) -> list[Message]:
    """Return a chat, oldest first."""
    prefix = _prefix(work, session)
    stored = [line.message for line in work.tx.documents.scan(_CHATS, prefix).values()]
    return stored + work.runtime.unsaved_chats.get(work.scope.owner, _name(work, session))


def append(work: Work, session: str, added: list[Message]) -> None:
    """Add to a chat. Without consent it goes on in this process alone."""
    unsaved, name = work.runtime.unsaved_chats, _name(work, session)
    if not work.has_consent(session, None):
        unsaved.put(work.scope.owner, name, unsaved.get(work.scope.owner, name) + added)
        return
    prefix = _prefix(work, session)
    last = next(iter(work.tx.documents.scan(_CHATS, prefix, limit=1, backwards=True)), f"{prefix}0")
    for number, message in enumerate(unsaved.get(work.scope.owner, name) + added, int(last.removeprefix(prefix)) + 1):
        work.tx.name_owner(work.scope.owner)
        work.tx.documents.put(_CHATS, f"{prefix}{number:010}", _Line(message=message))
    work.after_commit.append(lambda: unsaved.put(work.scope.owner, name, []))


def clear(work: Work, session: str) -> None:
    """Empty one chat."""
    work.tx.documents.clear(_CHATS, _prefix(work, session))
    work.runtime.unsaved_chats.put(work.scope.owner, _name(work, session), [])


def delete_where(work: Work, test: Callable[[Message], bool]) -> None:
    """Delete the messages of all the owner's chats that pass a test."""
    lines = work.tx.documents.scan(_CHATS)
    work.tx.documents.delete(_CHATS, *(key for key, line in lines.items() if test(line.message)))
    work.runtime.unsaved_chats.delete_where(work.scope.owner, test)


def _name(work: Work, session: str) -> tuple[str | None, ...]:
    return work.scope.agent, work.scope.project, session


def _prefix(work: Work, session: str) -> str:
    return f"{work.digest('chat', *_name(work, session))}:"
