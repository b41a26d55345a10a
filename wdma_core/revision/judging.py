"""Judge the statements that wait for it. A write does so before it returns, and a recall if that write has not."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from wdma_core.audit.chain import thousandths
from wdma_core.feedback import appraisal
from wdma_core.kernel.work import Access, Work, read, reading, write
from wdma_core.records.enums import Form, Source
from wdma_core.records.memory import Record
from wdma_core.revision import languages, marking, pairing
from wdma_core.revision.findings import Finding, findings_in
from wdma_core.revision.statements import statements_of

_MOST_PASSAGES = 32  # of one text. A book is no conversation, and would take minutes.


def queue(work: Work, records: Iterable[Record]) -> None:
    """Have the passages of one text judged once this transaction has committed."""
    wanted = [record for record in records if work.policy.revision.enabled and _may_revise(record)]
    half = _MOST_PASSAGES // 2
    ends = (*wanted[:half], *wanted[half:][-half:])
    seqs = [record.seq for record in ends if statements_of(record, in_any_language=True)]
    work.state.unjudged = tuple(dict.fromkeys((*work.state.unjudged, *seqs)))


def judge_waiting(access: Access) -> Counter[str]:
    """Judge each waiting record against those that do not wait any more, and count the records and the new marks."""
    with reading(access) as work:
        waiting = work.state.unjudged
    revised = 0
    for position, seq in enumerate(waiting):
        findings = _findings(access, seq, waiting[position:])
        if findings or seq == waiting[-1]:
            revised += write(access, _finish, waiting[: position + 1], findings)
    return Counter(reread=len(waiting), revised=revised)


def _finish(work: Work, judged: Sequence[int], findings: Sequence[Finding]) -> int:
    """Take records off the list, and apply what was found about the last. Another process may have been quicker."""
    revised, done = _apply(work, findings) if judged[-1] in work.state.unjudged else 0, set(judged)
    work.state.unjudged = tuple(seq for seq in work.state.unjudged if seq not in done)
    return revised


def _may_revise(record: Record) -> bool:
    is_short_result = record.source is Source.TOOL and not record.parent
    is_assertion = record.form is Form.BELIEF or is_short_result
    return is_assertion and not (record.hold or record.parts)


def _findings(access: Access, seq: int, left_out: Collection[int]) -> list[Finding]:
    """Compare a record with what its writer could see. The models run between the transactions."""
    with reading(access) as work:
        record, entry = work.tx.memories.at([seq]).get(seq), work.tx.memories.entries([seq]).get(seq)
        if record is None or entry is None or entry.vector is None or not _may_revise(record):
            return []
        sides = pairing.sides_of(work, record)
    access = access._replace(scope=access.scope._replace(agent=record.agent, project=record.project))
    vectors = [pairing.vector_of(access.runtime, side, entry.vector) for side in sides]

    def search(work: Work) -> tuple[list[list[pairing.Offer]], int]:
        offers = [pairing.offers(work, side, vector, left_out) for side, vector in zip(sides, vectors, strict=True)]
        return offers, pairing.belief_count(work)

    offers, beliefs = read(access, search)
    pairs = [
        pair
        for side, vector, offered in zip(sides, vectors, offers, strict=True)
        for pair in pairing.pairs_from(access.runtime, side, vector, offered)
    ]
    policy, others = access.policy.revision, [pair for pair in pairs if not pair.is_english]
    found = findings_in([pair for pair in pairs if pair.is_english], policy, beliefs)
    return found + languages.findings_in(access.runtime, others, policy, in_a_crowd=beliefs > pairing.CROWD)


def _apply(work: Work, findings: Sequence[Finding]) -> int:
    """Mark what was found, unless either side lost words while the models ran. Return how many marks are new."""
    changes: list[marking.Change] = []
    for finding in findings:
        seen = finding.pair.old.record, finding.pair.new.record
        now = work.tx.memories.many(record.id for record in seen)
        if all(record.id in now and now[record.id].text == record.text for record in seen):
            changes += (added := marking.apply(work, finding, now[seen[0].id], now[seen[1].id]))
            for id, mark in added[:1]:
                fields = {"effect": mark.effect, "relation": mark.relation, "chance": thousandths(finding.chance)}
                work.trace("reread", memory=id, by=mark.by, **fields)
    for id in dict.fromkeys(mark.by for _, mark in changes if mark.by):
        appraisal.note_contradiction(work, id, changes)
    return len(changes)
