"""One call to the LLM from start to end. It runs between transactions, and what it says is checked before it counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from wdma_core.advice import changes, facts
from wdma_core.advice.batches import Batch, next_batch
from wdma_core.advice.prompt import Answer, answer_in, prompt_for
from wdma_core.advice.said import still_standing
from wdma_core.advice.waiting import GATHERING, UNREAD, Unread
from wdma_core.kernel import llm_calls, overtaking
from wdma_core.kernel.work import Access, Work, read, reading, write
from wdma_core.process import caches
from wdma_core.revision.marking import UNSURE, UnsurePair
from wdma_core.storage.documents import Collection

_PAUSES = (timedelta(minutes=10), timedelta(hours=1))
"""How long a batch waits after each call that failed. After one more, it is given up."""


def consult(access: Access, *, at_once: bool) -> Counter[str]:
    """Have the LLM read one batch, and count what came of it. `at_once` waits for no more messages to gather."""
    with reading(access) as work:
        llm, began = work.llm, work.state.revision
        is_due = llm and any(
            work.tx.documents.due(each, work.now + GATHERING * at_once, 1) for each in (UNREAD, UNSURE)
        )
    if llm is None or not is_due:
        return Counter()
    if not llm_calls.has_budget(access.runtime):
        return Counter(llm_put_off=1)
    if (batch := read(access, lambda work: next_batch(work, work.now + GATHERING))) is None:
        return Counter()
    if not batch.asks_anything:
        write(access, _close, batch)
        return Counter(llm_not_needed=len(batch.unread) + len(batch.unsure))
    if not (llm_calls.reserve(access.runtime) and write(access, _claim, batch)):
        return Counter()
    if (text := llm_calls.ask(access.runtime, llm, prompt_for(batch, access.policy))) is None:
        write(access, _note, began, "failed")
        return Counter(llm_calls=1, llm_failures=1)
    return Counter(llm_calls=1) + _take(access, batch, answer_in(text, batch), began)


def _claim(work: Work, batch: Batch) -> bool:
    """Put a batch off as if its call had failed, which keeps other workers from it and outlives a crash."""
    is_ours = all(work.tx.documents.many(collection, own) == own for collection, own in _waiting(batch))
    if not is_ours or still_standing(work, shown := batch.shown) != shown:
        return False
    for collection, own in _waiting(batch):
        for key, each in own.items():
            if each.tries < len(_PAUSES):
                due = work.now + _PAUSES[each.tries]
                work.tx.documents.put(collection, key, each.but(tries=each.tries + 1), due=due)
            else:
                work.tx.documents.delete(collection, key)
    work.trace("ask_llm", purpose="statements", memories=list(dict.fromkeys(said.record.id for said in shown)))
    return True


def _take(access: Access, batch: Batch, answer: Answer | None, began: int) -> Counter[str]:
    """Check an answer and store what passes. No model reads what was deleted while the LLM was at work."""
    left = {said.key for said in read(access, still_standing, batch.shown)}
    verdicts = [each for each in (answer.changes if answer else ()) if {each.old.key, each.new.key} <= left]
    wanted = [(said, [each for each in lead if each.key in left]) for said, lead in batch.lead_ups if said.key in left]
    found = changes.weighed(batch, verdicts)
    ready = facts.prepared(access, batch._replace(lead_ups=wanted), answer.facts if answer else ())

    def store(work: Work) -> Counter[str]:
        if overtaking.is_overtaken(work, began):
            work.after_commit.append(caches.empty_all)
        _close(work, batch)
        done = Counter(
            llm_settled=sum(changes.settle(work, *each) for each in changes.settling(batch, verdicts)),
            llm_marks=sum(changes.mark(work, each) for each in found),
            llm_facts=sum(facts.store(work, group) for group in ready),
        )
        dropped = len(answer.facts) - done["llm_facts"] if answer else 0
        done.update(llm_facts_dropped=dropped, llm_nonsense=int(answer is None))
        _note(work, began, "read" if answer else "nonsense", facts_dropped=dropped)
        return done

    return write(access, store)


def _note(work: Work, /, began: int, outcome: str, **counts: int) -> None:
    if not overtaking.is_erased(work, began):
        work.trace("llm_answer", outcome=outcome, **counts)


def _close(work: Work, batch: Batch) -> None:
    for collection, own in _waiting(batch):
        work.tx.documents.delete(collection, *own)


def _waiting(batch: Batch) -> Sequence[tuple[Collection[Any], Mapping[str, Unread | UnsurePair]]]:
    return (UNREAD, batch.unread), (UNSURE, batch.unsure)
