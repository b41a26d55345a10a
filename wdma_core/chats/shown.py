"""Keep what a chat's model was shown, so that it can be sent again unchanged and need not be said twice."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from types import MappingProxyType
from typing import NamedTuple

from wdma_core.chats import history
from wdma_core.chats.history import KEPT_IDLE
from wdma_core.chats.logs import ChatLog, ChatLogs, Line, Note
from wdma_core.influence.candidate import Verdict
from wdma_core.kernel import overtaking, resolve
from wdma_core.kernel.work import Work
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Piece, Record, record_id
from wdma_core.records.query import Found
from wdma_core.records.results import Shown
from wdma_core.storage.documents import Collection

NOTES = Collection("shown", Note)
_OUTDATED = (Status.DISPUTED, Status.SUPERSEDED, Status.EXPIRED)
_AT_ONCE = 256


class ChatTurn(NamedTuple):
    """Where in a chat a recall is made."""

    chat: str
    names: Sequence[str]
    earlier: Sequence[str]
    """The turns whose contexts are sent again with this one."""
    history: str
    """The chat's own words that are sent too."""


class Held:
    """What a chat's prompt already holds, and what of that has been outdated since."""

    def __init__(self, work: Work, turn: ChatTurn) -> None:
        self._turn, self._session, self._now = turn, work.scope.session, work.now
        self._history = f"\n{turn.history}\n"
        known = _log(work, turn.chat).notes
        notes = [known[name] for name in turn.earlier if name in known]
        self._lines = {line.id: line for note in notes for line in note.lines}
        self._told_through, self._revision = notes[-1].revision if notes else 0, work.state.revision
        self._tool_days = timedelta(days=work.policy.trust.tool_result_days)
        self.outdated: set[str] = set()
        """The ids of the pieces to retract."""
        self.proposals = self._retractions(work) if self._lines else []

    def holds(self, verdict: Verdict) -> bool:
        """Tell whether the model will read a memory anyway, as it now stands."""
        record, piece = verdict.candidate.record, verdict.candidate.piece
        if line := self._lines.get(piece.id):
            return line.is_shown and line.status is piece.status and set(line.left_out) <= set(piece.left_out)
        # Words from another chat may stand within this one's by chance, but hardly as a whole message.
        is_of_this_chat = record.session == self._session or f"\n{record.text}\n" in self._history
        is_as_said = len(record.said) == 1 and piece.status is Status.CURRENT
        words = [piece.text, *([piece.reply.question.rpartition(" … ")[2]] if piece.reply else [])]
        # The chat does not say what day "tomorrow" was.
        return is_of_this_chat and is_as_said and not piece.notes and all(each in self._history for each in words)

    def note(self, work: Work, text: str, trace_id: str, shown: Sequence[Verdict], judged: Iterable[Verdict]) -> None:
        """Keep a turn's context, to be erased with any memory in it."""
        records = {verdict.candidate.record.id: verdict.candidate.record for verdict in shown}
        ids = {verdict.candidate.piece.id for verdict in shown}
        lines = tuple(
            Line(
                id=piece.id,
                status=piece.status,
                lapses=self._lapse(record, piece),
                is_shown=piece.id in ids,
                left_out=piece.left_out,
            )
            for record, piece, *_ in (verdict.candidate for verdict in judged)
            if piece.id in ids or (record.id in records and piece.id not in {*self._lines, *self.outdated})
        )
        # A retraction that found no room is tried again in the next turn.
        revision = self._revision if self.outdated <= ids else self._told_through
        note = Note(names=tuple(self._turn.names), text=text, trace_id=trace_id, lines=lines, revision=revision)
        stored = [
            record for record in records.values() if record.form is not Form.ALERT and not record.detail.get("pooled")
        ]
        now = work.tx.memories.many(record.id for record in stored)
        is_intact = all(
            r.id in now and (now[r.id].text, now[r.id].speech, now[r.id].hold) == (r.text, r.speech, r.hold)
            for r in stored
        )
        if is_intact:  # or else it was forgotten while the context was being built
            keep(
                work, self._turn.chat, note, [id for record in records.values() for id in (record.id, *record.sources)]
            )

    def _retractions(self, work: Work) -> list[Found]:
        shown = {record_id(line.id) for line in self._lines.values() if line.is_shown and line.status.holds}
        lapsed = {record_id(line.id) for line in self._lines.values() if line.lapses and line.lapses <= work.now}
        records = work.visible(shown & (lapsed | work.tx.memories.changed_since(self._told_through)))
        for pieces in resolve.pieces_of(work, records.values()).values():
            self.outdated |= {
                piece.id for piece in pieces if piece.status in _OUTDATED and self._was_told_otherwise(piece)
            }
        changed = dict.fromkeys(map(record_id, self.outdated))
        return [Found(record, 1.0, strong=True, reserved=True) for id, record in records.items() if id in changed]

    def _was_told_otherwise(self, piece: Piece) -> bool:
        line = self._lines.get(piece.id)
        return line is None or (line.is_shown and line.status.holds and line.status is not piece.status)

    def _lapse(self, record: Record, piece: Piece) -> datetime | None:
        times = [piece.at + timedelta(seconds=seconds) for _, seconds in record.revision.passing]
        times += [piece.at + self._tool_days] if record.source is Source.TOOL and record.form is Form.EPISODE else []
        return min((time for time in (*times, record.expires) if time and time > self._now), default=None)


def shown(work: Work, chat: str) -> Mapping[str, Shown]:
    """Return what a chat's model was given, by the names of its turns."""
    return MappingProxyType(_log(work, chat).shown)


def keep(work: Work, chat: str, note: Note, sources: Sequence[str] = ()) -> None:
    """Add to a chat's log. Without consent it goes on in this process alone."""
    prefix, edits = history.prefix_of(work, chat), work.state.chat_edits
    if overtaking.is_erased(work, work.access.began):
        return
    if work.has_consent(work.scope.session, None):
        work.tx.name_owner(work.scope.owner)
        work.tx.documents.append(NOTES, prefix, note, sources=sources, due=work.now + KEPT_IDLE)
        work.schedule_upkeep(work.now + KEPT_IDLE)
    else:
        work.after_commit.append(lambda: work.runtime.shared(ChatLogs).get(work.scope.owner, prefix, edits).add(note))


def withdraw(work: Work, ids: Sequence[str] | None = None) -> None:
    """Stop sending again the contexts that hold some memories, or with None all of them."""
    if ids is None:
        work.tx.documents.clear(NOTES)
    else:
        work.tx.documents.delete(NOTES, *work.tx.documents.derived_from(NOTES, ids))
    history.note_edit(work)


def drop_idle(work: Work) -> int:
    """Drop what was kept for chats that nobody has gone on with, and return how many entries were looked at."""
    documents = work.tx.documents
    notes = documents.due(NOTES, work.now, _AT_ONCE)
    for key, note in notes.items():
        prefix = f"{key.rpartition(':')[0]}:"
        if key in documents.scan(NOTES, prefix, limit=1, backwards=True):
            documents.clear(NOTES, prefix)
            history.note_edit(work)
        else:
            documents.put(NOTES, key, note)  # the chat went on, and its latest note decides
    return len(notes)


def _log(work: Work, chat: str) -> ChatLog:
    prefix = history.prefix_of(work, chat)
    log = work.runtime.shared(ChatLogs).get(work.scope.owner, prefix, work.state.chat_edits)
    added = work.tx.documents.after(NOTES, prefix, log.last_key)
    with log.lock:
        for key, note in added.items():
            if key > log.last_key:  # or else another thread was quicker
                log.add(note)
                log.last_key = key
    return log
