"""Find the requests and tool runs that come back at about the same time each day or week, and when each is next due."""

import math
from calendar import FRIDAY
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from wdma_core.kernel.work import Work
from wdma_core.policy.retention import RetentionPolicy
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.memory import Record
from wdma_core.records.retention import Expectation, Period
from wdma_core.retention.recurrence import grouped
from wdma_core.text.terms import terms_of

_DAY = 86_400
_PERIODS_READ = {Period.DAILY: 21, Period.WEEKLY: 8}
_LONGEST_GAP = {Period.DAILY: 3, Period.WEEKLY: 2}  # a weekend, or one week missed
_FINEST_SPREAD = 5 * 60
_WAKING_SHARE = 2 / 3  # random activity keeps to waking hours too
_LOOK_BACK = timedelta(weeks=8)
_MOST_READ = 3000
_SECONDS = {Period.DAILY: _DAY, Period.WEEKLY: 7 * _DAY}


class Habit(NamedTuple):
    """A recurrence, and its next time."""

    at: datetime
    period: Period
    seen: int


def habits(times: Sequence[datetime], now: datetime, policy: RetentionPolicy) -> list[Habit]:
    """Return the habits in the times at which one thing happened, soonest first."""
    left = sorted(time.timestamp() for time in times if time <= now)
    found = []
    for period in Period:
        recent = _visits([time for time in left if now.timestamp() - time <= _PERIODS_READ[period] * _SECONDS[period]])
        while hits := _strongest(recent, now.timestamp(), period, policy):
            usual = _usual(hits, period)
            found.append(Habit(datetime.fromtimestamp(_next(hits, now.timestamp(), period), UTC), period, len(hits)))
            recent, left = (
                [time for time in group if abs(_offset(time, usual, period)) > 2 * 60 * policy.habit_minutes]
                for group in (recent, left)
            )
    return sorted(found)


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


def _visits(times: list[float]) -> list[float]:
    """Count a burst, such as a tool called thrice in a row, once."""
    return [time for n, time in enumerate(times) if not n or time - times[n - 1] > _FINEST_SPREAD]


def _strongest(times: list[float], now: float, period: Period, policy: RetentionPolicy) -> list[float]:
    """Return the hits of the cluster that chance explains least, if chance does not explain it."""
    scored = [(_chance(hits, len(times), period), hits) for hits in _clusters(times, now, period, policy)]
    chance, hits = min(scored, default=(1.0, []))
    return hits if chance <= policy.habit_chance else []


def _clusters(times: list[float], now: float, period: Period, policy: RetentionPolicy) -> Iterator[list[float]]:
    """Yield each unbroken run of times, one per day or week, that fall in one window and lead up to now."""
    length, window = _SECONDS[period], 2 * 60 * policy.habit_minutes
    longest_gap = _LONGEST_GAP[period] * length + window
    for start in times:
        run: list[float] = []
        for time in reversed(times):
            gap = (run[-1] if run else now) - time
            if gap > longest_gap:
                break
            if 0 <= _offset(time, start, period) <= window and (not run or gap > length / 2):
                run.append(time)
        if len(run) - _missed(run, period) >= policy.habit_count:
            yield run[::-1]


def _missed(run: list[float], period: Period) -> int:
    """Count the breaks in a run, newest first. Each must be made up for by one more hit; a weekend is no break."""
    breaks = [earlier for later, earlier in pairwise(run) if later - earlier > 1.5 * _SECONDS[period]]
    return sum(period is Period.WEEKLY or datetime.fromtimestamp(time, UTC).weekday() != FRIDAY for time in breaks)


def _chance(hits: list[float], count: int, period: Period) -> float:
    """Bound the probability that `count` random times hold a cluster as large and as tight as this."""
    offsets = [_offset(time, hits[0], period) for time in hits]
    share = max(max(offsets) - min(offsets), _FINEST_SPREAD) / (_SECONDS[period] * _WAKING_SHARE)
    return count * math.comb(count - 1, len(hits) - 1) * math.pow(share, len(hits) - 1)


def _offset(time: float, usual: float, period: Period) -> float:
    length = _SECONDS[period]
    return (time - usual + length / 2) % length - length / 2


def _usual(hits: list[float], period: Period) -> float:
    """Return the usual time, on the day or in the week of the last hit."""
    return hits[-1] + median(_offset(time, hits[-1], period) for time in hits)


def _next(hits: list[float], now: float, period: Period) -> float:
    """Step on from the last hit. Once a week has shown which weekdays a daily habit skips, skip them."""
    usual, length = _usual(hits, period), _SECONDS[period]
    steps_back = {round((usual - time) / length) for time in hits}
    kept = {-step % 7 for step in steps_back} if period is Period.DAILY and max(steps_back) >= 7 else set(range(7))
    step = max(1, math.ceil((now - usual) / length))
    return usual + length * next(later for later in range(step, step + 7) if later % 7 in kept)
