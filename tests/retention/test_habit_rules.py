import random
from datetime import UTC, datetime, timedelta

import pytest

from wdma_core.policy.retention import RetentionPolicy
from wdma_core.retention.habits import habits

POLICY = RetentionPolicy()
MONDAY = datetime(2025, 3, 3, tzinfo=UTC)


def at(day, hour, minute=0):
    return MONDAY + timedelta(days=day, hours=hour, minutes=minute)


def test_three_days_at_about_one_time_are_a_daily_habit():
    assert habits([at(0, 8, 45), at(1, 9, 20), at(2, 9)], at(2, 12), POLICY) == [(at(3, 9), "daily", 3)]


def test_two_days_are_not_enough():
    assert habits([at(0, 9), at(1, 9), at(1, 9, 10)], at(1, 12), POLICY) == []


def test_three_weeks_are_a_weekly_habit():
    assert habits([at(4, 16), at(11, 16, 10), at(18, 16, 20)], at(19, 0), POLICY) == [(at(25, 16, 10), "weekly", 3)]


def test_a_daily_habit_is_not_also_weekly():
    assert [habit.period for habit in habits([at(day, 9) for day in range(40)], at(39, 12), POLICY)] == ["daily"]


def test_a_habit_can_straddle_midnight():
    (habit,) = habits([at(0, 23, 50), at(2, 0, 10), at(3, 0)], at(3, 12), POLICY)
    assert habit.at == at(4, 0)


def test_a_habit_of_working_days_skips_the_weekend():
    (habit,) = habits([at(day, 9) for day in range(12) if day % 7 < 5], at(11, 12), POLICY)
    assert habit.at == at(14, 9)


def test_twice_a_day_is_two_habits():
    found = habits([at(day, hour) for day in range(3) for hour in (9, 17)], at(2, 20), POLICY)
    assert [habit.at for habit in found] == [at(3, 9), at(3, 17)]


def test_a_habit_that_stopped_is_no_longer_expected():
    assert habits([at(day, 9) for day in range(5)], at(12, 0), POLICY) == []


@pytest.mark.parametrize("a_day", [0.3, 1, 3])
def test_random_times_hardly_ever_look_like_a_habit(a_day):
    draw = random.Random(1)
    histories = [[at(draw.randrange(30), draw.uniform(7, 23)) for _ in range(int(30 * a_day))] for _ in range(100)]
    assert sum(bool(habits(times, at(30, 0), POLICY)) for times in histories) <= 1
