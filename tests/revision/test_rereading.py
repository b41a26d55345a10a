import itertools
import time
from datetime import timedelta

import pytest

from benchmarks import pairs
from tests.helpers import statuses, texts
from wdma_core import Policy
from wdma_core.models import outdating

OLD, NEW = "I'm training for the Leeds marathon.", "A torn calf has ruled me out of the marathon."
MARKED = ("superseded", "disputed")


def test_upkeep_notices_a_change_that_the_rules_miss_and_says_so(timed, ana):
    old = ana.remember(OLD).id
    ana.remember(NEW)
    assert ana.get(old).status == "current"
    assert timed.maintain().done["revised"] == 1
    assert ana.get(old).status in MARKED
    (trace,) = (each for each in ana.traces() if each.event == "reread")
    assert all(part in trace.explanation for part in (OLD, NEW, "Chance: 0.9"))
    assert "reread" not in timed.maintain().done
    assert timed.verify().ok


def test_the_worker_rereads_once_the_user_has_paused(open_store, clock):
    ana = open_store(policy={"upkeep": {"background": True, "interval_seconds": 0.02}}).memory(user="ana")
    old = ana.remember(OLD).id
    ana.remember(NEW)
    clock.move(seconds=11)
    deadline = time.monotonic() + 60
    while ana.get(old).status == "current" and time.monotonic() < deadline:
        time.sleep(0.02)
    assert ana.get(old).status in MARKED


def test_what_waits_to_be_reread_outlives_the_process(open_store):
    with open_store() as store:
        store.memory(user="ana").remember_many([{"text": OLD}, {"text": NEW}])
    store = open_store()
    store.maintain()
    assert statuses(store.memory(user="ana"))[OLD] in MARKED


def test_arrival_order_does_not_change_what_it_finds(timed, clock):
    said = [OLD, "I like figs.", NEW, "My sister is training for a triathlon."]
    rows = [{"text": text, "at": clock.now - timedelta(days=9 - n)} for n, text in enumerate(said)]
    memories = [timed.memory(user=f"user{n}") for n in range(24)]
    for memory, order in zip(memories, itertools.permutations(rows), strict=True):
        memory.remember_many(order)
    timed.maintain()
    assert statuses(memories[0])[OLD] in MARKED
    assert all(statuses(memory) == statuses(memories[0]) for memory in memories)


def test_a_statement_that_it_replaced_can_come_back(open_store, clock):
    store = open_store(policy={"revision": {"model_supersedes": 0.9}})
    ana = store.memory(user="ana")
    ana.remember_many([{"text": OLD}, {"text": NEW}])
    store.maintain()
    assert statuses(ana) == {OLD: "superseded", NEW: "current"}
    clock.move(days=30)
    ana.remember(OLD)
    assert statuses(ana) == {OLD: "current", NEW: "superseded"}


def test_it_takes_back_a_step_of_what_the_rules_overdid(timed, ana):
    old = ana.remember("Renata is in charge of the loading dock.").id
    ana.remember("Renata is off today and back tomorrow.")
    assert ana.get(old).status == "superseded"
    timed.maintain()
    assert "Renata is in charge of the loading dock." in texts(ana.recall("Who runs the loading dock?").items)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("I live in Berlin.", "I live in Lisbon.", "superseded"),
        ("I drive a Honda.", "I drive a Tesla now.", "superseded"),
        ("I work as a nurse.", "I work as a teacher.", "disputed"),
        ("Ana lives in Austin.", "Sorry, I meant Denver.", "disputed"),
    ],
)
def test_it_does_not_overrule_another_value_or_a_correction(timed, ana, first, second, status):
    assert outdating.chance(first, second) < timed.policy.revision.model_doubts
    old = ana.remember(first).id
    ana.remember(second)
    timed.maintain()
    assert ana.get(old).status == status


def test_a_bare_other_value_is_only_disputed_however_sure_the_model_is(open_store):
    store = open_store(policy={"revision": {"model_disputes": 0.5, "model_supersedes": 0.5}})
    ana = store.memory(user="ana")
    ana.remember_many([{"text": "I get to the office by bike."}, {"text": "My whole commute is one tram ride."}])
    assert set(statuses(ana).values()) == {"current"}
    store.maintain()
    assert set(statuses(ana).values()) == {"disputed"}


def test_it_leaves_alone_what_the_caller_said(timed, ana):
    old = ana.remember("I keep bees on the roof.").id
    ana.remember("I keep hens in the yard.", replaces=old)
    timed.maintain()
    assert ana.get(old).status == "superseded"


@pytest.mark.parametrize(
    ("writer", "first", "second"),
    [
        ({}, {"speaker": "Ana"}, {"speaker": "Ben"}),
        ({}, {}, {"source": "document"}),
        ({"policy": Policy(revision={"model": False})}, {}, {}),
        ({"policy": Policy(revision={"enabled": False})}, {}, {}),
    ],
)
def test_it_is_not_asked_across_voices_or_when_switched_off(timed, writer, first, second):
    ana = timed.memory(user="ana", **writer)
    ana.remember_many([{"text": OLD, **first}, {"text": NEW, **second}])
    timed.maintain()
    assert set(statuses(ana).values()) == {"current"}


def test_one_agent_does_not_revise_what_another_keeps_to_itself(timed, ana):
    timed.memory(user="ana", agent="coach").remember(OLD)
    timed.memory(user="ana", agent="clerk").remember(NEW)
    timed.maintain()
    assert set(statuses(ana).values()) == {"current"}


def test_records_that_look_alike_stay(timed, ana):
    ana.remember_many(
        {"text": f"Order {1040 + n} is going to {city}."} for n, city in enumerate(["Bonn", "Oslo", "Fez"])
    )
    ana.remember_many({"text": text} for text in ["Ich wohne in Berlin.", "Ich bin nach Bonn gezogen."])
    timed.maintain()
    assert set(statuses(ana).values()) == {"current"}


def test_an_import_is_reread_only_at_its_end(open_store):
    store = open_store(policy={"revision": {"model_backlog": 3}})
    store.memory(user="ana").remember_many({"text": f"Crate {n} holds bolts."} for n in range(20))
    assert store.maintain().done["reread"] == 3


def test_an_erasure_while_the_model_is_asked_leaves_nothing(timed, ana, monkeypatch):
    ana.remember_many([{"text": OLD}, {"text": NEW}])
    chance = outdating.chance
    monkeypatch.setattr(outdating, "chance", lambda *both: (ana.erase(), chance(*both))[1])
    assert "revised" not in timed.maintain().done
    assert ana.list() == []


def test_sentences_of_any_length_or_script_get_a_chance():
    assert all(0 < outdating.chance(text, text[::-1]) < 1 for text in ["", "word " * 900, "我的护照 👍"])


def test_independently_written_pairs_meet_their_floors():
    counts = pairs.score("plain_set_aside")
    assert counts["changes marked"] >= 0.78 * counts["changes"]
    assert counts["compatible marked"] <= 0.06 * counts["compatible"]
