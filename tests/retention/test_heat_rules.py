import math
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.decay_curves import plot
from wdma_core.policy.retention import RetentionPolicy
from wdma_core.records.enums import Kind, Source
from wdma_core.records.retention import Critical, DecayClass, Regime, RetentionState
from wdma_core.retention.heat import InteractionClock, confirmed, half_life_days, heat, used
from wdma_core.retention.kinds import classify
from wdma_core.retention.resonance import spread

POLICY = RetentionPolicy()
START = datetime(2025, 3, 3, 9, tzinfo=UTC)
PROMOTED = RetentionState(regime=Regime.PROMOTED)
DAY = timedelta(days=1)


@pytest.mark.parametrize(("kind", "days"), [("episodic", 1), ("semantic", 30), ("preference", 90), ("procedural", 180)])
@pytest.mark.parametrize(("decay", "factor"), [("volatile", 0.5), ("normal", 1), ("persistent", 2)])
def test_a_promoted_memory_has_half_its_heat_after_its_half_life(kind, days, decay, factor):
    state = RetentionState(regime=Regime.PROMOTED, decay=decay)
    assert heat(kind, state, days * factor, 0, POLICY) == pytest.approx(0.5)


def test_the_buffer_runs_on_interaction_time_alone():
    assert heat("episodic", RetentionState(), 400, 0, POLICY) == 1
    assert heat("episodic", RetentionState(), 0, 2, POLICY) == pytest.approx(math.exp(-0.8))


def test_a_skill_settles_at_its_floor():
    assert heat("semantic", RetentionState(regime=Regime.SKILL), 10_000, 0, POLICY) == pytest.approx(0.7)


@pytest.mark.parametrize("regime", Regime)
def test_the_permanent_class_does_not_decay(regime):
    assert heat("episodic", RetentionState(regime=regime, decay=DecayClass.PERMANENT), 1e4, 1e4, POLICY) == 1


@given(st.sampled_from(Kind), st.sampled_from(Regime), st.none() | st.sampled_from(Critical), st.floats(0, 1e6))
def test_heat_only_falls_and_never_below_its_floor(kind, regime, critical, time):
    state = RetentionState(regime=regime, critical=critical)
    floor = POLICY.critical_floor if critical else POLICY.floor
    assert 1 >= heat(kind, state, time, time, POLICY) >= heat(kind, state, time + 1, time + 1, POLICY) >= floor


def test_crammed_uses_count_once_toward_stability():
    state = PROMOTED
    for minutes in range(20):
        state = used(state, 0.5, START, START + DAY + timedelta(minutes=minutes), POLICY)
    assert state.stability == POLICY.stability_gain


def test_stability_is_capped():
    state = PROMOTED
    for days in range(1, 50):
        state = used(state, 0.5, START, START + days * DAY, POLICY)
    assert half_life_days("semantic", state, POLICY) == 30 * POLICY.max_stability


@pytest.mark.parametrize(("gap", "regime"), [(DAY, Regime.SKILL), (timedelta(minutes=1), Regime.PROMOTED)])
def test_only_spaced_confirmations_make_a_skill(gap, regime):
    state = RetentionState()
    for n in range(1, 4):
        state = confirmed(state, START, START + n * gap, POLICY)
    assert state.regime is regime


@given(st.lists(st.lists(st.integers(0, 20_000), max_size=5), max_size=6))
def test_interaction_time_does_not_depend_on_the_order_of_arrival(batches):
    piecemeal, at_once = InteractionClock(600), InteractionClock(600)
    for batch in batches:
        piecemeal.add(batch)
    at_once.add([time for batch in batches for time in batch])
    assert piecemeal.hours_at(15_000) == pytest.approx(at_once.hours_at(15_000))


def test_a_long_pause_counts_as_a_short_one():
    clock = InteractionClock(600)
    clock.add([0, 300, 1_000_000])
    assert clock.hours_at(1_000_000) == pytest.approx(900 / 3600)


def test_resonance_is_damped_by_each_hop_and_stops_at_its_depth():
    chain = {"a": "b", "b": "ac", "c": "bd", "d": "c"}
    assert spread("a", 0.8, chain.__getitem__, POLICY) == pytest.approx({"b": 0.2, "c": 0.1})


def test_resonance_is_bounded_in_an_endless_graph():
    def neighbours(id):
        return (f"{id}/{n}" for n in range(10**9))

    assert len(spread("a", 1, neighbours, POLICY)) == POLICY.resonance_limit


@pytest.mark.parametrize(
    ("text", "kind", "decay"),
    [
        ("I went to the dentist yesterday.", "episodic", "normal"),
        ("What is the capital of Peru?", "episodic", "normal"),
        ("Book a table for Friday.", "episodic", "normal"),
        ("I live in Berlin.", "semantic", "normal"),
        ("I moved to Lisbon last month.", "semantic", "normal"),
        ("The staging port is 8080.", "semantic", "normal"),
        ("I need a new desk.", "semantic", "normal"),
        ("I'm in the north wing right now.", "semantic", "volatile"),
        ("My birthday is on 4 May.", "semantic", "persistent"),
        ("I prefer window seats.", "preference", "normal"),
        ("We had pasta. I really hate olives.", "preference", "normal"),
        ("To deploy, run make release and then tag the commit.", "procedural", "normal"),
        ("Always run the linter before pushing.", "procedural", "normal"),
    ],
)
def test_kind_and_decay_class_follow_the_wording(text, kind, decay):
    assert classify(text, Source.USER) == (kind, decay)


def test_a_tool_payload_is_a_short_lived_episode():
    assert classify("I prefer window seats.", Source.TOOL) == ("episodic", "volatile")


def test_the_plot_in_the_docs_is_what_the_code_draws():
    drawn = (Path(__file__).parents[2] / "docs" / "decay.svg").read_text()
    assert drawn == plot() + "\n", "run: python -m benchmarks.decay_curves > docs/decay.svg"
