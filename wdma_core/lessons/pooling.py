"""Tool lessons that cross users, where a project opts in.

Each user keeps their own contribution, which is erased with their lesson. The pool is counted when it is read, so
it is never out of date.
"""

from collections import defaultdict

from wdma_core.kernel.work import Work
from wdma_core.lessons.rules import lesson_text
from wdma_core.records.detail import Detail
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.lessons import Rule
from wdma_core.records.memory import Record
from wdma_core.records.retention import DecayClass, Regime, RetentionState
from wdma_core.storage.documents import Collection

POOL = Collection("pool", Rule, exported=False)
_MOST_READ = 5000


def contribute(work: Work, lesson: Record, bare: Rule) -> None:
    """Offer a rule that has no literal value in it."""
    if prefix := _prefix(work):
        key = f"{prefix}{work.runtime.ledger.digest(bare.model_dump(mode='json'))[:16]}:{lesson.id}"
        work.tx.documents.put(POOL, key, bare, sources=[lesson.id])


def withdraw(work: Work, lesson: Record) -> None:
    """Take back what a lesson contributed."""
    work.tx.documents.delete(POOL, *(key for key in work.tx.documents.scan(POOL) if key.endswith(lesson.id)))


def pooled(work: Work) -> list[Record]:
    """Return, as records that are stored nowhere, the rules that enough users of this project learned alike."""
    if not (prefix := _prefix(work)):
        return []
    owners: defaultdict[tuple[str, Rule], set[int]] = defaultdict(set)
    for owner, key, rule in work.tx.documents.of_every_owner(POOL, prefix, _MOST_READ):
        owners[key.split(":")[1], rule].add(owner)
    return [
        Record(
            id=f"pooled{digest}",
            text=lesson_text(rule),
            detail=Detail(rule=rule, seen=len(users), pooled=True),
            source=Source.TOOL,
            project=work.scope.project,
            said=(work.now,),
            recorded_at=work.now,
            form=Form.LESSON,
            kind=Kind.PROCEDURAL,
            confidence=work.policy.learning.lesson_confidence,
            retention=RetentionState(regime=Regime.PROMOTED, decay=DecayClass.PERMANENT),
        )
        for (digest, rule), users in owners.items()
        if len(users) >= work.policy.learning.pool_users
    ]


def _prefix(work: Work) -> str | None:
    project = work.scope.project
    return (
        f"{work.runtime.ledger.digest('pool', project)[:16]}:"
        if project in work.policy.learning.pooled_projects
        else None
    )
