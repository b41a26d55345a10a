"""Find the turns that a follow-up leans on."""

from collections.abc import Collection

import numpy as np

from wdma_core.conversation import roles
from wdma_core.kernel import standing
from wdma_core.kernel.work import Work, read
from wdma_core.records.memory import Record
from wdma_core.records.query import Need

FOLLOWS = 0.5
_LOOKED_AT, _MOST_TURNS = 8, 3
_PAUSE_SECONDS = 3600
"""Where nobody named the chat, a longer silence ends it."""


def lead_up(
    work: Work, request: str, left_out: Collection[str], history: str | None, embed: roles.Embed
) -> list[Record]:
    """Return the user's last turns, back to the one that opened the subject. A chat's `history` must hold them."""
    turns: list[Record] = []
    for record in read(work.access, _latest):
        is_request = record.root in left_out or record.text.strip() == request.strip()
        if is_request or not _may_be_used(work, record) or not (history is None or record.text in history):
            continue
        asked = roles.request_of(record.statement(), embed)
        if asked.needs.get(Need.TALK, 0) < FOLLOWS:
            turns.append(record)
            if (asked.follows < FOLLOWS and not record.reply and not record.parent) or len(turns) == _MOST_TURNS:
                break
    return turns[::-1]


def words_of(record: Record) -> str:
    """Return what a turn adds to the request."""
    return f"{record.reply.question} {standing.kept_text(record)}" if record.reply else standing.kept_text(record)


def _latest(work: Work) -> list[Record]:
    view = work.tx.view()
    said = view.readable(work.scope) & view["from_user"] & view["searchable"]
    if work.scope.session:
        said &= view.in_session(work.scope.session)
    else:
        said &= np.abs(work.now.timestamp() - view["at"]) <= _PAUSE_SECONDS
    positions = np.flatnonzero(said)[::-1]
    seqs = positions[np.argsort(-view["at"][positions], kind="stable")[:_LOOKED_AT]] + view.base
    return sorted(work.tx.memories.at(seqs).values(), key=lambda record: (record.at, record.arrival), reverse=True)


def _may_be_used(work: Work, record: Record) -> bool:
    is_muted = any(each.request for each in record.speech.muted)
    return not (record.hold or is_muted) and work.has_consent(record.session, record.category)
