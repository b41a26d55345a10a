"""Which tier a memory is in, and how warm it is."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice

from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Form
from wdma_core.records.memory import Record
from wdma_core.records.retention import Heat, Regime, Tier
from wdma_core.retention import heat, warmth

FOCUS = (Tier.SENSORY, Tier.WORKING)
_FORMS = {
    Tier.EPISODIC: [Form.SUMMARY],
    Tier.LONG_TERM: [Form.BELIEF, Form.FACT, Form.RULE, Form.LESSON, Form.PLAYBOOK],
}
_FOCUS_READ = 64


def focused(work: Work, tier: Tier | None) -> Iterator[Record]:
    """Walk the memories of one of the `FOCUS` tiers, newest first."""
    return (work.tx.memories[id] for id, own in _in_focus(work).items() if own is tier)


def forms_of(tier: Tier) -> Sequence[Form]:
    """Return the forms that a tier can hold."""
    return _FORMS.get(tier, SPOKEN)


def settled(work: Work, tier: Tier, records: Iterable[Record]) -> Iterator[Record]:
    """Keep those of the records that are in one of the other tiers."""
    focus = _in_focus(work)
    return (r for r in records if not r.parent and r.id not in focus and _settled_tier(work, r) is tier)


def heat_of(work: Work, record: Record) -> Heat:
    """Return how warm a record is, and why. A long text is as warm as its warmest passage."""
    policy = work.policy.retention
    parts = work.with_parts(record)[1:] or [record]
    holds = resolve.whole(work, record).status.holds
    values = warmth.heats(work, parts, () if holds else [part.id for part in parts])
    warmest = max(parts, key=lambda part: values[part.id])
    state = warmest.retention if holds else heat.demoted(warmest.retention)
    half_life = heat.half_life_days(warmest.kind, state, policy)
    return Heat(
        value=values[warmest.id],
        zone=heat.zone_of(values[warmest.id], policy),
        tier=_in_focus(work).get(record.root) or _settled_tier(work, record),
        half_life_days=None if half_life == float("inf") else half_life,
        **state.model_dump(include={"regime", "decay", "stability", "critical", "pinned", "tags", "links"}),
    )


def _in_focus(work: Work) -> dict[str, Tier]:
    """Return what was said a moment ago, and the few memories most lately said or used."""
    policy = work.policy.retention
    since = work.now - timedelta(minutes=policy.working_minutes)
    said = islice(work.tx.memories.newest_first(since=since, forms=SPOKEN), _FOCUS_READ)
    records = {
        r.id: r for r in (*said, *work.tx.memories.many(work.state.used).values()) if work.can_read(r) and not r.parent
    }
    recent = sorted(
        (r for r in records.values() if _touched(r) >= since), key=lambda r: (_touched(r), r.arrival), reverse=True
    )
    sensory = [r.id for r in recent if work.now - r.at < timedelta(seconds=policy.sensory_seconds)]
    working = [r.id for r in recent if r.id not in sensory][: policy.working_size]
    return dict.fromkeys(sensory, Tier.SENSORY) | dict.fromkeys(working, Tier.WORKING)


def _touched(record: Record) -> datetime:
    return max(record.at, record.retention.used_at or record.at)


def _settled_tier(work: Work, record: Record) -> Tier | None:
    if record.form not in SPOKEN:
        return next((tier for tier, forms in _FORMS.items() if record.form in forms), None)
    if not record.retention.compacted:
        return Tier.SHORT_TERM
    is_kept = any(
        part.retention.regime is not Regime.BUFFER or part.retention.pinned for part in work.with_parts(record)
    )
    return Tier.LONG_TERM if is_kept and record.form is Form.BELIEF else None
