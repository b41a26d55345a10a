"""Weigh the verdicts of an answer, and mark the pairs."""

from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.advice.batches import Batch, Dispute, open_dispute
from wdma_core.advice.prompt import Change, Verdict
from wdma_core.advice.said import Said, clauses_in, judge_can_read, still_standing
from wdma_core.kernel import standing
from wdma_core.kernel.work import Work
from wdma_core.models import judge
from wdma_core.records.enums import Source
from wdma_core.records.revision import Effect
from wdma_core.records.roles import CHATTER, DIRECTING
from wdma_core.revision import marking
from wdma_core.revision.findings import Finding, Relation
from wdma_core.revision.pairing import Pair, Side
from wdma_core.revision.statements import Statement

_IN_DOUBT = 0.15  # the local judge's chance of a change, below which it is sure that there is none
_MOST_OF_A_SENTENCE = 3


class Weighed(NamedTuple):
    """A change that the LLM found by itself."""

    old: Said
    new: Said
    is_sure: bool


def settling(batch: Batch, changes: Sequence[Change]) -> list[tuple[Dispute, Verdict]]:
    """Return the disputes that got one clear verdict."""
    verdicts = ((each, _verdicts(changes, each.old, each.new)) for each in batch.disputes)
    return [(each, own.pop()) for each, own in verdicts if len(own) == 1 and Verdict.UNSURE not in own]


def weighed(batch: Batch, changes: Sequence[Change]) -> list[Weighed]:
    """Return the other changes that could be so. The local judge runs, so call it outside a transaction.

    A change hides the earlier statement only where that judge has doubts too, or cannot read the pair.
    """
    possible = {
        (old.key, new.key): (old, new)
        for old, new, _ in changes
        if _verdicts(changes, old, new) == {Verdict.REPLACES} and _may_outdate(batch, old, new)
    }.values()
    # A model that has one sentence end many others is guessing.
    sober = [(old, new) for old, new in possible if sum(new.key == n.key for _, n in possible) <= _MOST_OF_A_SENTENCE]
    return [Weighed(old, new, _is_sure(old, new)) for old, new in sober]


def settle(work: Work, dispute: Dispute, verdict: Verdict) -> int:
    """End a dispute one way or the other, if it is still open. Return 1 if it was."""
    pair = dispute.pair
    if not (open_dispute(work, pair) and len(still_standing(work, dispute[:2])) == 2):
        return 0
    if verdict is Verdict.REPLACES:
        marking.add_marks(work, pair.marked, [pair.mark.but(effect=Effect.SUPERSEDED, learned=True)])
    else:
        marking.undo(work, pair.marked, pair.mark)
    work.trace("settle", memory=pair.marked, by=pair.mark.by, verdict=verdict)
    return 1


def mark(work: Work, change: Weighed) -> int:
    """Mark a pair under the rules that hold for the local judge, if both still stand. Return 1 if the mark is new."""
    if len(still_standing(work, change[:2])) < 2:
        return 0
    old, new = (Side(work.get(said.record.id), Statement(said.span, said.text)) for said in change[:2])
    # A pair that the user has restored, or that was judged meanwhile, is not opened again.
    spans = (None, change.old.span)
    if any(m.by == new.record.id and m.span in spans and m.learned for m in old.record.revision.marks):
        return 0
    finding = Finding(Pair(old, new), Relation.CHANGE if change.is_sure else Relation.CONFLICT, is_sure=change.is_sure)
    added = marking.apply(work, finding, old.record, new.record)
    for id, each in added:  # or the LLM would be asked to confirm its own opinion
        work.tx.documents.delete(marking.UNSURE, marking.unsure_key(id, each))
    for id, each in added[:1]:
        work.trace("llm_mark", memory=id, by=each.by, effect=each.effect)
    return int(bool(added))


def _verdicts(changes: Sequence[Change], old: Said, new: Said) -> set[Verdict]:
    return {each.verdict for each in changes if (each.old.key, each.new.key) == (old.key, new.key)}


def _may_outdate(batch: Batch, old: Said, new: Said) -> bool:
    revising, earlier = ({each.key for each in group} for group in (batch.revising, batch.earlier))
    is_asked = {old.key, new.key} <= revising | earlier and not revising.isdisjoint((old.key, new.key))
    is_disputed = any(old.is_within(each.old) and new.record.id == each.new.record.id for each in batch.disputes)
    is_keyed = old.record.revision.keyed and new.record.revision.keyed
    # Only the user can lift an instruction, and not by what they ask for just this once.
    is_protected = old.role in DIRECTING and (new.record.source is not Source.USER or new.role in CHATTER)
    is_later = old.record.root != new.record.root and standing.is_said_after(new.record, old.record)
    return is_asked and is_later and not (is_disputed or is_keyed or is_protected or old.text.endswith("?"))


def _is_sure(old: Said, new: Said) -> bool:
    if sum(clause.is_within(old) for clause in clauses_in(old.record)) > 1:  # the others may still hold
        return False
    if not (judge_can_read(old.text) and judge_can_read(new.text)):
        return True
    return judge.chances(old.text, new.text).outdates >= _IN_DOUBT
