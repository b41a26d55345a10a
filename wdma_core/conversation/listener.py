"""Read each draft against its conversation, and keep where each conversation has got to between calls."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from wdma_core.chats.history import KEPT_IDLE
from wdma_core.conversation import hearing, replays
from wdma_core.conversation.acts import Acts
from wdma_core.conversation.replays import Written
from wdma_core.conversation.thread import THREADS, Thread
from wdma_core.kernel import overtaking
from wdma_core.kernel.work import Access, Work, reading
from wdma_core.records.enums import Source
from wdma_core.records.memory import Draft
from wdma_core.records.reasons import Reason

_UNWRITTEN = "#"


class Turn(NamedTuple):
    """One draft of a write, ready for its transaction."""

    given: Draft
    """As admitted, or as it came if it was not."""
    heard: Draft | Reason
    previous: str = ""
    """The end of the message before it."""
    after: str | None = None
    """The user's message before it, for `Listener.resolved`."""
    outcome: Written | None = None
    """What became of it, if that is settled already."""


class Listener:
    """Follows the conversations of one write from chunk to chunk. With no session, only a transcript is one."""

    def __init__(self, access: Access) -> None:
        self._access, self.began = access, access.began
        self._forgot_at = 0
        self._asked_at: int | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._stored: dict[str | None, Thread] = {}
        self._threads: dict[str | None, Thread] = {}
        self._changed: set[str | None] = set()
        # Digested only in `save`, since a new owner has no salt before their first write.
        self._edges: tuple[str, ...] | None = None
        self._latest: dict[str | None, Draft] = {}

    def hear(self, drafts: Sequence[Draft], acts: Acts) -> list[Turn]:
        """Read drafts in order. The models run outside any transaction."""
        admitted = [hearing.admit(draft, self._access.policy) for draft in drafts]
        with reading(self._access) as work:
            self.began = work.state.revision if self.began is None else self.began
            if self.is_outdated(work):
                self._start_afresh()
            self._forgot_at = work.state.forgot_at
            turns = self._looked_up(work, drafts, admitted)
            work.tx.view()  # a process's first takes a while, which no other writer should have to wait for
        return [self._heard(work, turn, n, acts) for n, turn in enumerate(turns)]

    def is_outdated(self, work: Work) -> bool:
        """Tell whether something was forgotten since the last `hear`, whose threads and questions may hold it."""
        return work.state.forgot_at != self._forgot_at

    @staticmethod
    def resolved(said: str | None, outcomes: Sequence[Written]) -> str | None:
        """Return the memory of a message, which may be of the chunk that is being written."""
        return outcomes[int(said[1:])][0] if said and said.startswith(_UNWRITTEN) else said

    def save(self, work: Work, outcomes: Sequence[Written]) -> None:
        """Store where the conversations of a chunk now stand."""
        threads = self._standing(work, outcomes)
        for session in self._changed:
            if work.has_consent(session, None):
                work.tx.name_owner(work.scope.owner)
                work.tx.documents.put(THREADS, _key(work, session), threads[session], due=work.now + KEPT_IDLE)
                work.schedule_upkeep(work.now + KEPT_IDLE)
        if self._edges is not None:
            work.state.edges = tuple(_digest(work, form) for form in self._edges)
        work.after_commit.append(partial(self._move_on, threads))

    def _standing(self, work: Work, outcomes: Sequence[Written]) -> dict[str | None, Thread]:
        threads = {key: each.but(said=self.resolved(each.said, outcomes)) for key, each in self._threads.items()}
        return threads | {key: threads[key].but(tip=_digest(work, d.source, d.text)) for key, d in self._latest.items()}

    def _move_on(self, threads: dict[str | None, Thread]) -> None:
        self._threads, self._changed, self._latest = threads, set(), {}

    def _looked_up(self, work: Work, drafts: Sequence[Draft], admitted: Sequence[Draft | Reason]) -> list[Turn]:
        """Settle what was fed before or may not be kept."""
        turns, running = [], dict(self._threads)
        for n, (draft, kept) in enumerate(zip(drafts, admitted, strict=True)):
            given, session = kept if isinstance(kept, Draft) else draft, draft.session
            if _is_in_a_thread(draft) and session not in running:
                stored = self._stored[session] = work.tx.documents.get(THREADS, _key(work, session)) or Thread()
                start = Thread() if session is None else stored.but(last="") if draft.replayed else stored
                running[session] = self._threads[session] = start
            thread = running.get(session, Thread())
            is_followed = not n and len(drafts) > 1 and replays.known_unread(work, drafts[1], given.text) is not None
            outcome = replays.known_unread(work, given, thread.last, is_followed_by_known=is_followed)
            outcome = outcome if work.has_consent(session, draft.category) else (None, Reason.NO_CONSENT)
            outcome = outcome or self._overtaken(work, given)
            if given.source is Source.USER:
                self._asked_at = replays.taken_in_at(work, outcome)
            turns.append(Turn(given, kept, thread.last, outcome=outcome))
            if _is_in_a_thread(draft):
                running[session] = hearing.passed(thread, given)
        return turns

    def _overtaken(self, work: Work, given: Draft) -> Written | None:
        """An answer began with its question, which another call or another process may have stored."""
        began = self.began
        if began is not None and self._asked_at is not None and given.source is not Source.USER and given.message:
            began = min(began, self._asked_at)
        source = Source.USER if given.stands_alone else given.source
        return (None, Reason.OVERTAKEN) if overtaking.spoils(work, began, source, given.text) else None

    def _heard(self, work: Work, turn: Turn, position: int, acts: Acts) -> Turn:
        given, session = turn.given, turn.given.session
        thread = self._threads[session] if _is_in_a_thread(given) else Thread()
        is_spoken = given.source in (Source.USER, Source.ASSISTANT) and not given.is_aside
        if turn.outcome or isinstance(turn.heard, Reason):
            if turn.outcome and is_spoken and _is_in_a_thread(given):
                self._pass(session, given, _digest(work, given.source, given.text), turn.outcome)
            return turn._replace(heard=turn.outcome[1] if turn.outcome else turn.heard)
        is_known = partial(came_before, work) if self._edges is None else self._edges.__contains__
        heard, after, forms = hearing.hear(turn.heard, thread, acts, is_known)
        heard = heard if isinstance(heard, Reason) or hearing.has_content(heard) else Reason.NO_CONTENT
        if forms is not None:
            self._edges = forms
            after = after.but(said=f"{_UNWRITTEN}{position}") if isinstance(heard, Draft) else after
        if is_spoken and _is_in_a_thread(given):
            self._threads[session] = after.but(at=given.at)
            self._latest[session] = given
            self._changed.add(session)
        return turn._replace(heard=heard, after=thread.said)

    def _pass(self, session: str | None, given: Draft, tip: str, outcome: Written) -> None:
        """Move on by a message that is not read again. If it was the latest, all that was known then still holds."""
        thread = self._threads[session]
        if outcome[1] in (Reason.NO_CONSENT, Reason.FORGOTTEN, Reason.OVERTAKEN):
            thread = thread.but(last="", answered="")
            self._changed |= {session} if outcome[1] is Reason.NO_CONSENT and self._stored[session].last else set()
        elif tip == self._stored[session].tip and session not in self._changed:
            thread = self._stored[session]
        else:
            thread = hearing.passed(thread, given).but(next_answer=None)
            thread = thread.but(said=outcome[0]) if given.source is Source.USER else thread
        self._threads[session] = thread


def came_before(work: Work, form: str) -> bool:
    """Tell whether a block of some form is among the edges of the user's previous message."""
    return _digest(work, form) in work.state.edges


def _is_in_a_thread(draft: Draft) -> bool:
    return draft.session is not None or draft.message is not None


def _key(work: Work, session: str | None) -> str:
    return work.digest(work.scope.agent, work.scope.project, session)


def _digest(work: Work, *parts: object) -> str:
    return work.digest(*parts)[:16]
