"""Have the trained model look for the changes that the rules missed. It is too slow for a write, so upkeep asks."""

from collections import Counter

from wdma_core.audit.chain import thousandths
from wdma_core.kernel import neighbours
from wdma_core.kernel.transactions import reading, writing
from wdma_core.kernel.work import Access, Work
from wdma_core.models import outdating
from wdma_core.records.memory import Record
from wdma_core.revision import marking, second_opinion
from wdma_core.revision.second_opinion import Question

_AT_ONCE = 8
_NEAREST = 6


def reread_next(access: Access, *, at_once: bool) -> Counter[str]:
    """Reread a few new statements, once their owner has paused unless `at_once`. Return what was done."""
    with reading(access) as work:
        state = work.state
        if state.reread_due is None or (state.reread_due > work.now and not at_once):
            return Counter()
        seen = state.reread
        records = work.tx.memories.after(max(seen, state.next_seq - work.policy.revision.model_backlog) - 1, _AT_ONCE)
        end = records[-1].seq + 1 if records else state.next_seq
        questions = [question for record in records for question in _questions(work, record)]
    chances = [outdating.chance(*question.texts) for question in questions]
    with writing(access) as work:
        if work.state.reread != seen:
            return Counter()  # another worker, or an erasure, came first
        work.state.reread = end
        if end >= work.state.next_seq:
            work.state.reread_due = None
        answers = zip(questions, chances, strict=True)
        return Counter(reread=len(records), revised=sum(_apply(work, *answer) for answer in answers))


def _questions(work: Work, record: Record) -> list[Question]:
    """Each pair is seen once, from the side that arrived last, and as its writer could see it."""
    if not record.revision.reread or record.hold:
        return []
    vector = work.tx.memories.entries([record.seq])[record.seq].vector
    if vector is None:
        return []
    policy = work.policy.revision
    work = Work(work.access._replace(scope=work.scope._replace(agent=record.agent, project=record.project)), work.tx)
    nearest = neighbours.nearest_recent(work, record, vector, _NEAREST)
    others = [other for other in marking.candidates(work, record, nearest, widely=True) if other.seq < record.seq]
    cosines = neighbours.cosines(work, others, vector)
    near = sorted((id for id in cosines if cosines[id] >= policy.model_cosine), key=cosines.__getitem__, reverse=True)
    return [
        question
        for other in others
        for old, new in marking.in_either_order(record, other)
        for question in second_opinion.questions(old, new, is_near=other.id in near[: policy.model_candidates])
    ]


def _apply(work: Work, question: Question, chance: float) -> bool:
    """Act on an answer, unless either side went or was settled while the model was asked."""
    old, new, ruled = work.tx.memories.get(question.old.id), work.tx.memories.get(question.new.id), question.ruled
    if old is None or new is None:
        return False
    if ruled and ruled in old.revision.marks and chance < work.policy.revision.model_doubts:
        effect = second_opinion.WEAKER[ruled.effect]
        marking.undo(work, old.id, ruled, leaving=effect)
    elif changes := marking.add_marks(work, old.id, second_opinion.marks(question, chance, work.policy)):
        effect = changes[0][1].effect
    else:
        return False
    work.trace("reread", memory=old.id, by=new.id, effect=effect or "none", chance=thousandths(chance))
    return True
