"""Take in a transcript: store its messages, and learn from what its tools did."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from wdma_core.conversation import transcripts
from wdma_core.conversation.replays import Written
from wdma_core.kernel.traces import find
from wdma_core.kernel.work import Access, Work
from wdma_core.pipeline.follow import Follower
from wdma_core.pipeline.remember import write
from wdma_core.records.enums import Decision
from wdma_core.records.memory import record_id
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Receipt

_NOT_NEWS = (Reason.REPLAYED, Reason.FORGOTTEN, Reason.NO_CONSENT)
_TRACES_SEARCHED = 12


def take_in(
    access: Access, messages: Sequence[object], session: str | None, recalled: Sequence[str] | None
) -> list[Receipt]:
    """Return a receipt per message. `recalled` names the recalls whose contexts the agent saw."""
    parsed = transcripts.parse(messages, session, access.runtime.now(), access.policy)
    shown: set[str] | None = None

    def follow(work: Work, start: int, outcomes: list[Written]) -> None:
        nonlocal shown
        shown = _shown(work, recalled) if shown is None else shown
        news = [
            replace(message, memory_id=id)
            for (message, draft), (id, reason) in zip(parsed[start:], outcomes, strict=False)
            if reason not in _NOT_NEWS and not draft.replayed and message.role != "system"
        ]
        if news:
            Follower(work, session, shown).follow(news)

    return write(access, [each.draft for each in parsed], follow)


def _shown(work: Work, recalled: Sequence[str] | None) -> set[str]:
    """The memories in the named recalls or, if none is named, in this agent's latest one."""
    if recalled is not None:
        traces = [json.loads(row.body) for id in recalled if (row := find(work, id))]
    else:
        since = work.now - timedelta(minutes=work.policy.learning.task_idle_minutes)
        asker = work.agent_digest
        recent = (json.loads(row.body) for row in work.tx.traces.newest_of("recall", _TRACES_SEARCHED))
        traces = [each for each in recent if each["asker"] == asker and datetime.fromisoformat(each["at"]) >= since][:1]
    return {
        record_id(id) for each in traces for id, decision, *_ in each.get("decisions", ()) if Decision(decision).admits
    }
