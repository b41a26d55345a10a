"""List the requests and tool runs that are expected next."""

from collections import defaultdict
from datetime import timedelta
from itertools import islice

from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.memory import Record
from wdma_core.records.retention import Expectation
from wdma_core.retention.habits import habits
from wdma_core.retention.recurrence import grouped
from wdma_core.text.terms import terms_of

_LOOK_BACK = timedelta(weeks=8)
_MOST_READ = 3000


def expected(work: Work) -> list[Expectation]:
    """Return the habits of the last weeks, soonest first."""
    policy = work.policy.retention
    if not policy.anticipation:
        return []
    recent = work.tx.memories.newest_first(since=work.now - _LOOK_BACK, forms=SPOKEN)
    records = [
        record
        for record in islice(recent, _MOST_READ)
        if work.can_read(record)
        and not (record.hold or record.parent)
        and work.has_consent(record.session, record.category)
    ]
    requests = [record for record in records if record.source is Source.USER]
    alike = grouped([terms_of(record.text) for record in requests], policy.recurrence_overlap)
    groups = [(requests[group[0]].text, [requests[n] for n in group]) for group in alike]
    runs: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.source is Source.TOOL and record.origin:
            runs[f"A call to {record.origin}"].append(record)
    found = [
        Expectation(memory_id=members[0].id, text=text, at=habit.at, period=habit.period, seen=habit.seen)
        for text, members in (*groups, *runs.items())
        if len(times := [said for member in members for said in member.said]) >= policy.habit_count
        for habit in habits(times, work.now, policy)
    ]
    return sorted(found, key=lambda expectation: expectation.at)
