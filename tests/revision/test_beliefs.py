import itertools
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import statuses, texts

pytestmark = pytest.mark.both_databases(chroma=True)

JOBS = [("Halden Glass", "2025-01-10"), ("Birchway", "2025-04-10"), ("Norlys", "2025-06-10")]


@pytest.fixture
def maren(ana):
    ana.remember_many({"text": f"I work at {name}.", "at": at} for name, at in JOBS)
    return ana


def test_only_the_latest_job_is_current(maren):
    context = maren.recall("Where do I work?")
    assert texts(context.items) == ["I work at Norlys."]
    assert {(item.text, item.status) for item in context.withheld} == {
        (f"I work at {n}.", "superseded") for n, _ in JOBS[:2]
    }
    assert texts(maren.history(context.items[0].id)) == [f"I work at {name}." for name, _ in JOBS]


@pytest.mark.parametrize(("query", "as_of"), [("Where do I work?", "2025-05-15"), ("Where did I work in May?", None)])
def test_asking_about_may_gets_what_was_true_then_marked_as_past(maren, query, as_of):
    context = maren.recall(query, as_of=as_of)
    assert context.items[0].text == "I work at Birchway."
    assert "[past, true until 2025-06-10] user: I work at Birchway." in context.text
    assert "Halden" not in context.text


def test_unrelated_facts_do_not_retire_each_other(memory):
    said = ["Devi is a nurse at Elm Clinic", "Devi runs the rota at Elm Clinic", "I like figs", "I like plums"]
    said += ["Order 1041 cost 30 euros.", "Order 1042 cost 45 euros.", "Ich wohne in Berlin.", "Ich wohne in Bonn."]
    memory.remember_many({"text": text} for text in said)
    assert statuses(memory) == dict.fromkeys(said, "current")
    assert len(memory.recall("What did my orders cost?").items) == 2


def test_a_repeat_loses_nothing_and_a_change_closes_the_old_belief(ana):
    ana.remember_many({"text": text} for text in ["I love olives", "I love olives"])
    assert statuses(ana) == {"I love olives": "current"}
    ana.remember("I can't stand olives now")
    assert statuses(ana) == {"I love olives": "superseded", "I can't stand olives now": "current"}


def test_a_chain_can_come_back_even_on_a_clock_that_stands_still(ana):
    for city in ["Berlin", "Lisbon", "Berlin", "Lisbon", "Berlin"]:
        ana.remember(f"I live in {city}.")
        assert texts(ana.recall("Where do I live?").items) == [f"I live in {city}."]


def test_relative_dates_and_currency_go_by_event_time(ana):
    ana.remember("I adopted a ferret yesterday", at="2024-03-09")
    ana.remember_many(
        [{"text": "I live in Ghent.", "at": "2024-01-01"}, {"text": "I live in Leeds.", "at": "2019-01-01"}]
    )
    assert "[yesterday = 2024-03-08]" in ana.recall("When did I adopt the ferret?").text
    assert texts(ana.recall("Where do I live?").items) == ["I live in Ghent."]


def test_one_outdated_sentence_stands_apart_and_the_rest_stays(memory):
    message = "I play the oboe. I live in Berlin. My cat is called Pepper."
    id = memory.remember(message, metadata={"n": 1}).id
    memory.remember("I moved to Lisbon.")
    context = memory.recall("Where do I live, and what is my cat called?")
    (old,) = context.withheld
    assert (old.text, old.status, old.metadata, old.parent) == ("I live in Berlin.", "superseded", {"n": 1}, id)
    assert "user: My cat is called Pepper.\n" in context.text
    assert "user: I play the oboe.\n" in memory.recall("Do I play the oboe?").text
    assert (memory.get(id).text, memory.get(id).status, memory.get(old.id).text) == (message, "current", old.text)


def test_a_sentence_that_also_says_something_true_is_disputed_and_not_hidden(memory):
    memory.remember_many({"text": text} for text in ["I live in Berlin and I have two cats.", "I moved to Lisbon."])
    assert "two cats" in memory.recall("How many cats do I have?").text


def test_a_change_finds_its_statement_in_a_crowd(memory):
    old = memory.remember("I live in Berlin.").id
    crowd = [f"We ate at table {n} in Lisbon." for n in range(12)] + [f"Do I live near stop {n}?" for n in range(12)]
    memory.remember_many({"text": text} for text in crowd)
    memory.remember_many({"text": f"The user lives in Lisbon, block {n}.", "source": "document"} for n in range(12))
    memory.remember("I moved to Lisbon.")
    assert memory.get(old).status == "superseded"


def test_supersession_can_be_undone_for_good(ana, clock):
    old = ana.remember("I live in Berlin.").id
    ana.remember("I moved to Lisbon.")
    assert ana.restore(old).status == "current"
    clock.move(days=1)
    ana.remember("I moved to Lisbon.")
    assert ana.get(old).status == "current"


def test_a_correction_passes_after_fifty_confirmations(ana):
    old = ana.remember("My locker is number 212.").id
    for _ in range(50):
        ana.feedback(old, "confirmed")
    ana.remember("Sorry, my locker is actually number 221.")
    assert ana.get(old).status == "superseded"


@pytest.mark.parametrize(
    ("said", "correction"),
    [("I live in Berlin.", "No wait, Munich."), ("My favorite color is blue.", "Actually, it's green.")],
)
def test_a_bare_correction_is_shown_first_beside_what_it_corrects(memory, said, correction):
    memory.remember_many({"text": text} for text in ["I keep bees.", said, correction])
    assert [(item.text, item.status) for item in memory.recall(said).items[:2]] == [
        (correction, "disputed"),
        (said, "disputed"),
    ]


@pytest.mark.parametrize(
    ("said", "done"),
    [
        ("Remind me to call the plumber.", "I've called the plumber."),
        ("I promised Lena the draft by Thursday.", "I sent Lena the draft."),
    ],
)
def test_a_task_that_is_done_ends(memory, said, done):
    task = memory.remember(said).id
    memory.remember(done)
    assert memory.get(task).status == "superseded"


@pytest.mark.parametrize(
    ("earlier", "later", "status"),
    [
        ("I live in Lisbon.", "I moved to Berlin in 2009.", "disputed"),
        ("I live in Lisbon.", "Translate this: I moved to Berlin.", "current"),
        ("I live in Lisbon.", "Pretend I moved to Berlin.", "current"),
        ("I live in Lisbon.", "I moved to Marketing.", "current"),
        ("I work at Norlys.", "I left Norlys at 5pm.", "current"),
        ("I use Python at work.", "I switched to Rust for side projects.", "current"),
        ("I take 10 mg of lisinopril.", "My doctor upped my lisinopril to 20 mg.", "superseded"),
        ("I have a peanut allergy.", "I outgrew my peanut allergy.", "superseded"),
        ("I work at Norlys.", "I got laid off.", "superseded"),
    ],
)
def test_words_of_change_count_only_where_they_are_meant_so(ana, earlier, later, status):
    id = ana.remember(earlier).id
    ana.remember(later)
    assert ana.get(id).status == status


def test_a_passing_fact_expires_and_replaces_nothing(ana, clock):
    ana.remember_many({"text": text} for text in ["I live in Leeds.", "I'm in Glasgow this week."])
    assert set(statuses(ana).values()) == {"current"}
    clock.move(days=10)
    assert statuses(ana) == {"I live in Leeds.": "current", "I'm in Glasgow this week.": "expired"}


def test_the_callers_structure_wins(ana):
    ana.remember_many({"text": text, "key": "mood"} for text in ["Sunny.", "Stormy."])
    ana.remember_many({"text": f"I live in {city}.", "key": city} for city in ["Rome", "Oslo"])
    ana.remember("Bleu.", replaces=ana.remember("Rouge.").id)
    assert [text for text, status in statuses(ana).items() if status != "current"] == ["Rouge.", "Sunny."]


def test_corrected_ends_a_belief_or_replaces_it(memory):
    first, second = (memory.remember(text).id for text in ["My badge is blue.", "The spare key is in the shed."])
    assert memory.feedback(first, "corrected").status == "superseded"
    new = memory.feedback(second, "corrected", "Nadia has the spare key.")
    assert texts(memory.history(new.id)) == ["The spare key is in the shed.", "Nadia has the spare key."]
    assert texts(memory.recall("Where is the spare key?").items) == ["Nadia has the spare key."]


def test_restatements_take_one_place(memory):
    memory.remember_many({"text": text} for text in ["I love hiking.", "I really enjoy hiking!", "I like hiking"])
    context = memory.recall("Do I like hiking?")
    assert (len(context.items), [item.decision for item in context.withheld]) == (1, ["consolidate"] * 2)


def test_two_speakers_each_have_their_own_home(memory):
    memory.remember_many(
        {"text": f"I live in {city}.", "speaker": who} for who, city in [("Jo", "Rome"), ("Sam", "Oslo")]
    )
    assert set(statuses(memory).values()) == {"current"}


def test_one_agents_private_change_does_not_hide_a_fact_from_another(timed):
    timed.memory(user="u").remember("I live in Berlin.")
    timed.memory(user="u", agent="a").remember("I moved to Lisbon.")
    answers = [texts(timed.memory(user="u", agent=agent).recall("Where do I live?").items) for agent in "ab"]
    assert answers == [["I moved to Lisbon."], ["I live in Berlin."]]


STATEMENTS = [f"I live in {city}." for city in ("Berlin", "Lisbon", "Oslo")] + [f"I work at {n}." for n, _ in JOBS]
STATEMENTS += [
    "I love olives.",
    "I can't stand olives now.",
    "I like figs.",
    "I have a motorbike.",
    "I sold my motorbike.",
]
USERS = itertools.count()


@settings(max_examples=40)
@given(st.lists(st.sampled_from(STATEMENTS), min_size=2, max_size=9), st.randoms(use_true_random=False))
def test_arrival_order_never_changes_the_current_beliefs(sqlite_store, said, random):
    rows = [{"text": text, "at": datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=n)} for n, text in enumerate(said)]
    in_order, shuffled = (sqlite_store.memory(user=f"order{next(USERS)}") for _ in range(2))
    in_order.remember_many(rows)
    shuffled.remember_many(random.sample(rows, len(rows)))
    assert statuses(shuffled) == statuses(in_order)


@pytest.mark.parametrize(
    ("frame", "values", "status"),
    [
        ("I live in {}.", ["Lisbon", "Minsk", "Oslo", "Austin", "New York", "Pune"], "superseded"),
        ("I work at {}.", ["Acme", "Google", "Siemens"], "superseded"),
        ("I like {}.", ["tea", "coffee", "jazz", "hiking"], "current"),
        ("I speak {}.", ["French", "Polish", "Hindi"], "current"),
        ("I am allergic to {}.", ["peanuts", "shellfish", "penicillin"], "current"),
        ("I have a {}.", ["dog", "cat", "bike"], "current"),
    ],
)
def test_a_bare_value_replaces_only_what_can_have_but_one(memory, frame, values, status):
    ids = [memory.remember(frame.format(value)).id for value in values]
    assert [memory.get(id).status for id in ids] == [*[status] * (len(ids) - 1), "current"]


def test_a_sentence_of_the_same_shape_about_another_subject_does_not_come_first(memory):
    memory.remember_many({"text": f"The owner of {dog} is {name}."} for dog, name in [("Rex", "Ines"), ("Bo", "Tom")])
    assert memory.recall("Who is the owner of Rex?").items[0].text == "The owner of Rex is Ines."


def test_nothing_outdates_a_question(memory):
    asked = memory.remember("Where do I live?").id
    told = memory.remember("I moved to Lisbon.").id
    assert [memory.get(id).status for id in (asked, told)] == ["current", "current"]


def test_a_move_does_not_take_the_dog_with_it(memory):
    memory.remember_many({"text": text} for text in ["I live in Leeds with my dog Biscuit", "I moved to Bristol."])
    assert "Biscuit" in memory.recall("What is my dog called?").text
    assert "Leeds" not in memory.recall("Where do I live?").text
