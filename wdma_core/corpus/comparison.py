"""Find the documents of one list that outdate, dispute or restate one another."""

from itertools import permutations

from wdma_core.corpus import provenance
from wdma_core.kernel.work import Work
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect, Mark
from wdma_core.revision import supersession
from wdma_core.revision.rules.judge import compare
from wdma_core.revision.rules.model import Relation
from wdma_core.text.claims.parser import read

_MOST_COMPARED = 40
_LONGEST_COMPARED = 8000
_DISAGREES = (Relation.CHANGE, Relation.CORRECTION, Relation.ENDING)


def compared(work: Work, records: list[Record], facts: list[provenance.Provenance]) -> list[Record]:
    """Mark versions and sure disagreements only, since a clean corpus is full of sentences that look alike."""
    marks: list[list[Mark]] = [[] for _ in records]
    for first, second in permutations(range(min(len(records), _MOST_COMPARED)), 2):
        old, new = records[first], records[second]
        if provenance.is_later(facts[first], facts[second]) or new.hold or old.hold:
            continue
        replaces = provenance.is_later(facts[second], facts[first]) and supersession.is_trusted_enough(
            old, new, work.policy
        )
        mark = Mark(effect=Effect.SUPERSEDED, relation=supersession.STATED, by=new.id, at=work.now, arrival=1)
        if replaces and provenance.is_newer_version(facts[second], facts[first], new.text, old.text):
            marks[first].append(mark)
            continue
        for finding in compare(read(old.text[:_LONGEST_COMPARED]), read(new.text[:_LONGEST_COMPARED])):
            found = mark.but(relation=finding.relation, span=finding.old, by_span=finding.new)
            if finding.is_sure and finding.relation in _DISAGREES and replaces:
                marks[first].append(found)
            elif (finding.is_sure and finding.relation in _DISAGREES) or finding.relation is Relation.RESTATEMENT:
                found = found.but(
                    effect=Effect.RESTATED if finding.relation is Relation.RESTATEMENT else Effect.DISPUTED
                )
                marks[first].append(found)
                marks[second].append(supersession.mirrored(found, old))
    return [supersession.with_marks(record, added) for record, added in zip(records, marks, strict=True)]
