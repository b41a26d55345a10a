"""When the judge runs, what it is shown, and what survives a crash or an erasure."""

import itertools
from datetime import timedelta

import pytest

from benchmarks import pairs
from benchmarks.judge.examples import listed
from tests.helpers import statuses, texts
from wdma_core import Policy, StorageError
from wdma_core.models import judge
from wdma_core.policy import revision
from wdma_core.revision import judging

OLD, NEW = "I'm training for the Leeds marathon.", "A torn calf has ruled me out of the marathon."
MARKED = ("superseded", "disputed")


def say(memory, *said):
    for text in said:
        memory.remember(text)
    return [statuses(memory)[text] for text in said]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["I can eat gluten.", "I cannot eat gluten."], ["superseded", "current"]),
        (
            ["I'm working for Tessel Foods.", "Started a new job at Orrin Labs today.", "I've just joined Quayside."],
            ["superseded", "superseded", "current"],
        ),
        (["My manager is Priya.", "My manager is Irish."], ["current"] * 2),
        (["My order number is 55120.", "My other order number is 55187."], ["current"] * 2),
        (["Order 55120 is for a desk.", "Order 55187 is for a lamp."], ["current"] * 2),
        (["I prefer tea in the morning.", "I prefer wine with dinner."], ["current"] * 2),
        (
            ["our default branch is master", "never commit directly to main", "renamed master to main"],
            ["superseded", "current", "current"],
        ),
        (["My rent is two hundred and fifty euros.", "My rent is 250 euros."], ["current"] * 2),
        (["My rent is two hundred and fifty euros.", "My rent is 200 euros."], ["superseded", "current"]),
        (["My goal is to run 10k.", "My goal is to read twelve books this year."], ["current"] * 2),
        (["I weigh 70 kg.", "I weigh 154 pounds."], ["current"] * 2),
        (["I usually cycle to work.", "Took the bus this morning because of the snow."], ["current"] * 2),
        (["```\nPORT = 8000\n```", "```\nPORT = 9000\n```"], ["current"] * 2),
        (
            ["My delivery slot is Tuesday evening.", "My delivery slot is Saturday morning now."],
            ["superseded", "current"],
        ),
    ],
    ids=lambda value: value[0][:30],
)
def test_changes_are_marked_on_return_and_what_holds_together_is_not(ana, said, expected):
    assert say(ana, *said) == expected


def test_a_casual_move_is_shown_in_place_of_the_old_home(ana):
    say(ana, "i live in lisbon", "hi, fyi we moved, were in porto now")
    assert texts(ana.recall("where do i live?").items) == ["hi, fyi we moved, were in porto now"]


def test_the_latest_of_many_values_is_the_one_that_is_found(ana):
    ana.remember_many({"text": f"My budget is {500 + 7 * n} euros."} for n in range(400))
    for query in ("What is my budget?", "Is my budget 507 euros?"):
        assert texts(ana.recall(query).items) == ["My budget is 3293 euros."]


def test_a_successor_is_shown_however_long_the_chain_to_it(ana):
    ana.remember("I drink Earl Grey.", key="drink")
    for n in range(70):
        ana.remember(f"Blend {n}, these days.", key="drink")
    assert texts(ana.recall("Do I drink Earl Grey?").items) == ["Blend 69, these days."]


def test_a_trace_tells_what_the_judge_found(timed, ana):
    assert say(ana, OLD, NEW)[0] in MARKED
    (trace,) = (each for each in ana.traces() if each.event == "reread")
    assert all(part in trace.explanation for part in (OLD, NEW, "Chance: 0."))
    assert "reread" not in timed.maintain().done
    assert timed.verify().ok


def test_a_sentence_is_read_with_the_one_before_it(ana):
    old = ana.remember("I drive a red Fiat.").id
    ana.remember("The Fiat failed its test again. So I sold it.")
    assert ana.get(old).status == "superseded"


def test_of_a_sentence_with_two_facts_only_the_outdated_one_goes(ana):
    ana.remember_many({"text": text} for text in ["I live in Berlin and I have two cats.", "I moved to Lisbon."])
    context = ana.recall("Where do I live, and how many cats do I have?")
    assert ("two cats" in context.text, "Berlin" in context.text) == (True, False)


def test_a_change_at_the_start_of_a_long_import_is_judged_too(ana):
    chatter = [f"Crate {n} holds bolts?" for n in range(100)]
    ana.remember_many({"text": text} for text in [OLD, NEW, *chatter])
    assert statuses(ana)[OLD] in MARKED


@pytest.mark.parametrize("catch_up", ["recall", "maintain"])
def test_what_a_dying_process_left_unjudged_is_judged_by_another(open_store, monkeypatch, caplog, catch_up):
    def fail(access):
        raise StorageError("The disk is full.")

    with open_store() as store, monkeypatch.context() as patch:
        patch.setattr(judging, "judge_waiting", fail)
        assert say(store.memory(user="ana"), OLD, NEW) == ["current"] * 2
    assert "the next recall will revise" in caplog.text
    store = open_store()
    store.maintain() if catch_up == "maintain" else store.memory(user="ana").recall("What am I training for?")
    assert statuses(store.memory(user="ana"))[OLD] in MARKED


def test_no_model_runs_inside_a_transaction(timed, ana, monkeypatch):
    pool, held, chances = timed._runtime.ledger.database._engine.pool, [], judge.chances
    monkeypatch.setattr(judge, "chances", lambda *both: (held.append(pool.checkedout()), chances(*both))[1])
    say(ana, OLD, NEW)
    assert set(held) == {0}


def test_arrival_order_does_not_change_what_it_finds(timed, clock):
    said = [OLD, "I like figs.", NEW, "My sister is training for a triathlon."]
    rows = [{"text": text, "at": clock.now - timedelta(days=9 - n)} for n, text in enumerate(said)]
    memories = [timed.memory(user=f"user{n}") for n in range(24)]
    for memory, order in zip(memories, itertools.permutations(rows), strict=True):
        memory.remember_many(order)
    assert statuses(memories[0])[OLD] in MARKED
    assert all(statuses(memory) == statuses(memories[0]) for memory in memories)


def test_a_statement_that_was_replaced_can_come_back(ana, clock):
    assert say(ana, OLD, NEW) == ["superseded", "current"]
    clock.move(days=30)
    ana.remember(OLD)
    assert statuses(ana) == {OLD: "current", NEW: "superseded"}


def test_the_thresholds_decide_between_superseding_disputing_and_nothing(timed):
    settings = [{}, {"model_supersedes": 1}, {"model_disputes": 1}]
    memories = (timed.memory(f"user{n}", policy=Policy(revision=each)) for n, each in enumerate(settings))
    assert [say(memory, OLD, NEW)[0] for memory in memories] == ["superseded", "disputed", "current"]


def test_a_setting_without_effect_is_accepted_and_says_so_once(timed, caplog):
    revision._say_once.cache_clear()
    policies = [Policy(revision={"model": False}) for _ in range(2)]
    assert [record.message for record in caplog.records] == [
        "The setting revision.model no longer has any effect, and can be left out."
    ]
    assert say(timed.memory("ana", policy=policies[0]), "I live in Berlin.", "I moved to Lisbon.")[0] == "superseded"


def test_it_leaves_alone_what_the_caller_said(ana):
    old = ana.remember("I keep bees on the roof.").id
    ana.remember("I keep hens in the yard.", replaces=old)
    assert ana.get(old).status == "superseded"


@pytest.mark.parametrize(
    ("writer", "first", "second"),
    [({}, {"speaker": "Ana"}, {"speaker": "Ben"}), ({"policy": Policy(revision={"enabled": False})}, {}, {})],
)
def test_it_is_not_asked_across_speakers_or_when_switched_off(timed, writer, first, second):
    ana = timed.memory(user="ana", **writer)
    ana.remember_many([{"text": OLD, **first}, {"text": NEW, **second}])
    assert set(statuses(ana).values()) == {"current"}


def test_one_speaker_can_outdate_what_another_said_of_a_shared_matter(ana):
    said = [("Ines", "The team dinner is on Thursday."), ("Joar", "The team dinner has moved to Friday.")]
    ana.remember_many({"text": text, "speaker": name} for name, text in said)
    assert statuses(ana)[said[0][1]] == "superseded"


def test_one_agent_does_not_revise_what_another_keeps_to_itself(timed, ana):
    timed.memory(user="ana", agent="coach").remember(OLD)
    timed.memory(user="ana", agent="clerk").remember(NEW)
    assert set(statuses(ana).values()) == {"current"}


def test_records_that_look_alike_stay(ana):
    said = [f"Order {1040 + n} is going to {city}." for n, city in enumerate(["Bonn", "Oslo", "Fez"])]
    assert set(say(ana, *said, "Ich wohne in Berlin.", "Ich bin nach Bonn gezogen.")) == {"current"}


def test_an_erasure_while_the_judge_is_asked_leaves_nothing(ana, monkeypatch):
    ana.remember(OLD)
    chances = judge.chances
    monkeypatch.setattr(judge, "chances", lambda *both: (ana.erase(), chances(*both))[1])
    ana.remember(NEW)
    assert (ana.list(), ana.traces()[0].event) == ([], "erase")


def test_statements_of_any_length_or_script_get_chances_that_add_up():
    for text in ["", "word " * 900, "我的护照 👍"]:
        assert sum(judge.chances(text, text[::-1])) == pytest.approx(1, abs=1e-3)


def test_pairs_that_were_not_trained_on_meet_their_floors():
    counts = pairs.score(listed("plain_set_aside")[::3])
    assert counts["changes marked"] >= 0.85 * counts["changes"]
    assert counts["compatible marked"] <= 0.06 * counts["compatible"]


def test_a_brief_sentence_is_read_with_the_one_after_it(ana):
    said = "My parents live in Pune.", "My parents have landed! They're staying with us for three weeks."
    assert say(ana, *said) == ["current"] * 2
