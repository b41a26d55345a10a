"""What a context holds, and what it leaves out."""

from datetime import timedelta

import pytest

from benchmarks import selection
from benchmarks.relevance.histories import histories
from tests.helpers import texts
from wdma_core import Policy
from wdma_core.records.reasons import Reason

LIFE = [
    "My name is Ana Ferreira.",
    "I live in Porto.",
    "I work as a dental nurse.",
    "I set up dark mode on my phone.",
    "Just finished a crime novel, it had 230 pages.",
    "My sister Ines lives in Ghent.",
    "I ran 17 km on Sunday.",
    "My rent is 900 euros a month.",
    "I can't stand flying.",
    "Can you explain how tides work?",
]


@pytest.fixture(scope="module")
def lived(sqlite_store):
    memory = sqlite_store.memory("a whole life")
    memory.remember_many({"text": text, "at": f"2025-03-{10 + n}"} for n, text in enumerate(LIFE))
    return memory


@pytest.mark.parametrize(
    "request_",
    [
        "thanks!",
        "good morning :)",
        "What is 17 times 23?",
        "Translate 'the pages are wet' into French.",
        "Define entropy.",
    ],
)
def test_small_talk_and_self_contained_tasks_get_nothing(lived, request_):
    assert lived.recall(request_).text == ""


@pytest.mark.parametrize(
    ("request_", "needed"),
    [
        ("whats my name", ["My name is Ana Ferreira."]),
        ("Where do I live?", ["I live in Porto."]),
        ("Where does Ines live?", ["My sister Ines lives in Ghent."]),
        ("How much is my rent?", ["My rent is 900 euros a month."]),
    ],
)
def test_a_question_gets_its_answer_first_and_little_else(lived, request_, needed):
    shown = texts(lived.recall(request_).items)
    assert shown[:1] == needed and len(shown) <= 2
    assert ("My rent is 900 euros a month." in shown) is ("rent" in request_)


def test_a_preference_reaches_a_request_that_shares_no_word_with_it(lived):
    assert "I can't stand flying." in texts(lived.recall("Plan a week's holiday in Greece").items)


def test_age_does_not_hide_where_the_user_lives(ana, clock):
    ana.remember("I moved to Lisbon.")
    clock.move(days=548)
    assert texts(ana.recall("Where should you ship my order?").items) == ["I moved to Lisbon."]


def test_a_projects_tool_reaches_an_order_with_no_first_person(ana):
    ana.remember_many({"text": text} for text in ("switched to pnpm", "the launch party is in May"))
    assert texts(ana.recall("add lodash as a dependency").items) == ["switched to pnpm"]


def test_what_is_unlikely_to_help_is_withheld_with_that_reason(lived):
    withheld = lived.recall("Write a two-line poem about a phone in the dark.").withheld
    assert withheld and all(item.reasons == [Reason.UNLIKELY.words] for item in withheld)


def test_one_setting_trades_economy_for_fullness(sqlite_store, lived):
    handles = (sqlite_store.memory("a whole life", policy=Policy(gate={"least_chance": c})) for c in (0.9, 0.001))
    lean, full = (len(each.recall("Where should I go running near home?").items) for each in handles)
    assert lean < full


def test_a_list_gets_all_its_items(ana):
    bought = ["I bought a fern for the hall.", "Bought a cactus at the market today.", "I got a new orchid plant."]
    ana.remember_many({"text": text} for text in (*bought, *LIFE[:3]))
    assert set(bought) <= set(texts(ana.recall("How many plants have I bought?").items))


def test_only_the_sentences_that_carry_the_fact_are_shown(ana):
    id = ana.remember(
        "Thanks, that was really helpful! My dog is called Pilot. I owe the bank 4,000 euros. Any tips?"
    ).id
    (item,) = ana.recall("What is my dog called?").items
    assert (item.id, item.text) == (id, "My dog is called Pilot.") and Reason.EXCERPT.words in item.reasons
    assert texts(ana.recall("How much do I owe the bank?").items) == ["I owe the bank 4,000 euros."]


def test_a_sentence_is_not_parted_from_what_takes_it_back(ana):
    ana.remember("I won the lottery. Just kidding! My cat is called Miso.")
    assert "I won the lottery. Just kidding!" in ana.recall("Did I win the lottery?").text


def test_an_old_question_is_shown_when_it_is_asked_about(ana):
    ana.remember("My oven is a Smeg. How long should I bake sourdough?")
    assert "sourdough" not in ana.recall("What brand is my oven?").text
    assert "sourdough" in ana.recall("What did I ask you about baking?").text


def test_a_chat_gets_the_sentence_that_an_earlier_turn_left_out(ana):
    ana.remember("My dog is called Pilot. I drive a green Skoda.")
    chat = ana.chat("c")
    assert "Skoda" not in chat.recall("What is my dog called?", turn=["1"]).text
    assert "Skoda" in chat.recall("What car do I drive?", turn=["2"], earlier=["1"]).text


@pytest.mark.parametrize("order", [1, -1])
def test_restatements_take_one_place(ana, order):
    for text in ["As I said, I hate window seats!", "Window seats? I hate them."][::order]:
        ana.remember(text)
    assert len(ana.recall("Do I like window seats?").items) == 1


@pytest.mark.parametrize("session", [None, "flats"])
def test_a_follow_up_is_searched_with_the_turn_before_it_and_a_new_subject_is_not(timed, clock, session):
    timed.memory("ana").remember_many({"text": text} for text in ("I can't manage stairs", *LIFE[3:7]))
    clock.move(days=9)
    memory = timed.memory("ana", session=session)
    memory.remember("I need to choose a flat in Bristol")
    shown = texts(memory.recall("Right, so which would you recommend?").items)
    assert "I can't manage stairs" in shown and set(shown).isdisjoint(LIFE)
    assert texts(memory.recall("And where does my sister live?").items) == ["My sister Ines lives in Ghent."]


def test_a_follow_up_does_not_lean_on_another_chat(timed, ana):
    ana.remember("My sister Ines lives in Ghent.", session="old")
    assert "Ines" in timed.memory("ana", session="old").recall("what about the other one?").text
    assert timed.memory("ana", session="new").recall("what about the other one?").text == ""


def test_the_profile_holds_what_lasts_and_is_current(ana, clock):
    said = [*LIFE, "I'm allergic to penicillin.", "Always answer in Spanish.", "Thanks! I moved to Faro. Any tips?"]
    for text in said:
        clock.move(days=40)
        ana.remember(text)
    profile = ana.profile()
    shown = set(texts(profile.items))
    assert {LIFE[0], LIFE[2], LIFE[8], *said[-3:-1], "I moved to Faro."} <= shown
    assert shown.isdisjoint([LIFE[1], LIFE[6], LIFE[9]])
    assert all(item.text in ana.get(item.id).text for item in profile.items)
    assert {each.id for each in ana.explain(profile.trace_id).decisions} >= {item.id for item in profile.items}
    assert ana.recall("What do you know about me?").text == profile.text


def test_a_small_profile_starts_with_who_the_user_is(sqlite_store, lived):
    profile = lived.profile(budget=70)
    assert sqlite_store.count_tokens(profile.text) <= 70 and LIFE[0] in texts(profile.items)
    assert sqlite_store.memory("nobody").profile().text == ""


def test_a_preview_is_the_next_recall_and_changes_nothing(ana, clock):
    ana.remember("I live in Porto.")
    ana.add_trigger("time", {"do": "alert", "value": "Renew the lease."}, at=clock.now + timedelta(hours=1))
    clock.move(hours=2)
    first, before = ana.preview("Where do I live?"), ana.export()
    assert ana.preview("Where do I live?") == first and ana.export() == before
    assert first.trace_id == "" and "Renew the lease." in first.text
    assert not [each for each in ana.traces() if each.event == "recall"]
    assert ana.recall("Where do I live?").text == first.text
    assert "Renew the lease." not in ana.preview("Where do I live?").text


def test_histories_that_were_not_trained_on_meet_their_floors(timed):
    some = histories("selection")[:2]
    for history in some:
        timed.memory(history.name).remember_many(history.rows)
    figures = {name: mean for name, (mean, _) in selection.score(timed, some, timed.policy).items()}
    assert figures["needed messages shown"] >= 0.8 and figures["lines that bear on the request"] >= 0.5
    assert figures["instructions in force"] >= 0.7 and figures["tokens"] <= 200


def test_old_questions_do_not_take_the_place_of_their_answer(ana):
    asked = ["Where do I work?", "what shifts do I work", "how do I get to work?", "am I allergic to anything?"]
    ana.remember_many({"text": text} for text in ["I'm a porter at the infirmary, on earlies.", *asked])
    assert texts(ana.recall("Where do I work?").items) == ["I'm a porter at the infirmary, on earlies."]
    assert set(asked).isdisjoint(texts(ana.profile().items))


def test_what_is_left_of_an_outdated_message_must_earn_its_own_place(ana):
    ana.remember("Hi! I live in Berlin.", at="2025-01-10")
    ana.remember("I moved to Lisbon. Thanks for the packing list!", at="2025-06-10")
    assert texts(ana.recall("Do I still live in Berlin?").items) == ["I moved to Lisbon."]


def test_the_assistants_answer_is_found_behind_its_clarifying_questions(timed, ana):
    talk = ["need dinner ideas", "Any allergies?", "nope", "How many of you?", "three", "Try a lentil dal."]
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(talk)]
    timed.memory(user="ana", session="monday").remember_messages(messages)
    assert "lentil dal" in ana.recall("what did you suggest for dinner?").text
