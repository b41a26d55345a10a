"""The messages that wait to be read by the LLM."""

from collections.abc import Iterable
from datetime import timedelta

from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form, Source
from wdma_core.records.memory import Record
from wdma_core.storage.documents import Collection

GATHERING = timedelta(minutes=1)
"""How long a message waits for others to share its call."""
_MOST_WAITING = 1000  # or a large import would hold up new messages for days
_MOST_PASSAGES = 8  # of one text


class Unread(Frozen):
    """A message or a passage, and what its writer's policy wants done with it. Keys are in order of arrival."""

    memory: str
    for_changes: bool
    for_facts: bool
    tries: int = 0


UNREAD = Collection("unread", Unread, exported=False)


def add(work: Work, ids: Iterable[str]) -> None:
    """Have the LLM read the passages of one text, if there is an LLM and the text is trusted as the user is."""
    if work.llm is None:
        return
    documents, policy = work.tx.documents, work.policy.revision
    for record in [each for each in work.tx.memories.many(ids).values() if _is_trusted(work, each)][:_MOST_PASSAGES]:
        for_facts = policy.llm_facts and record.source is Source.USER and not record.retention.pinned
        if policy.enabled or for_facts:
            unread = Unread(memory=record.id, for_changes=policy.enabled, for_facts=for_facts)
            documents.put(UNREAD, f"{record.seq:015}", unread, sources=[record.id], due=work.now + GATHERING)
            work.schedule_upkeep(work.now + GATHERING)
    if (surplus := documents.count(UNREAD) - _MOST_WAITING) > 0:
        documents.delete(UNREAD, *documents.scan(UNREAD, limit=surplus))


def _is_trusted(work: Work, record: Record) -> bool:
    trust = work.policy.trust
    is_belief = record.form is Form.BELIEF and not (record.hold or record.parts)
    return is_belief and trust.of(record.source, record.origin) >= trust.user
