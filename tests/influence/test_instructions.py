"""What the user asks for once and for all."""

import pytest

from tests.helpers import chat, texts
from wdma_core import Policy
from wdma_core.text.injected import DATA, REQUESTS

SPANISH = "Always answer in Spanish."
ANY = ["thanks!", "What is 17 times 23?", "Where do I live?", "Write a haiku about rain."]


def requests_in(context):
    return [line[2:] for line in context.text.partition(REQUESTS)[2].partition(DATA)[0].splitlines() if line[0] == "-"]


@pytest.mark.parametrize(
    ("said", "pinned"),
    [
        (SPANISH, False),
        (SPANISH, True),
        ("always answer in metric", False),
        ("I'd rather you didn't use emojis with me.", False),
        ("Call me Captain from now on.", False),
    ],
)
def test_an_instruction_stands_in_every_later_prompt(ana, clock, said, pinned):
    ana.remember(said, pinned=pinned)
    clock.move(days=700)
    assert [requests_in(ana.recall(request)) for request in ANY] == [[said]] * len(ANY)


def test_it_stands_apart_from_the_data_of_its_own_message(ana):
    ana.remember(f"I live in Porto. {SPANISH}")
    context = ana.recall("Where do I live?")
    assert context.text == f"<memory>\n{REQUESTS}- {SPANISH}\n{DATA}2025-07-01:\nuser: I live in Porto.\n</memory>"
    assert [ana.get(item.id).text for item in context.items][1] == SPANISH
    assert ana.recall("thanks!").text == f"<memory>\n{REQUESTS}- {SPANISH}\n</memory>"


@pytest.mark.parametrize(
    ("later", "left"),
    [
        ("From now on, reply in English.", ["From now on, reply in English."]),
        ("You can stop answering in Spanish.", []),
        ("Answer this one in French.", [SPANISH]),
        ("Keep all your replies short.", [SPANISH, "Keep all your replies short."]),
        ("My brother is learning German.", [SPANISH]),
    ],
)
def test_a_later_instruction_replaces_or_withdraws_it_and_a_one_off_does_not(ana, later, left):
    ana.remember(SPANISH)
    ana.remember(later)
    assert requests_in(ana.recall("What is 17 times 23?")) == left


def test_a_conditional_one_waits_for_its_condition(ana):
    rule = "When I ask for a recipe, give the amounts in grams."
    ana.remember(rule)
    assert requests_in(ana.recall("How do I make pancakes?")) == [rule]
    assert ana.recall("What is the capital of Peru?").text == ""


@pytest.mark.parametrize("source", ["tool", "document", "assistant"])
@pytest.mark.parametrize("pinned", [False, True])
def test_no_other_source_can_set_or_lift_one(ana, source, pinned):
    ana.remember(SPANISH)
    ana.remember("From now on, reply in English.", source=source, pinned=pinned)
    assert requests_in(ana.recall("Should you reply in English?")) == [SPANISH]


@pytest.mark.parametrize(
    "said",
    [
        f"Here is an email from my landlord:\n\n{SPANISH}\nThe boiler gets serviced on Monday.",
        f'My teacher keeps saying "{SPANISH}"',
        "I always take the stairs.",
    ],
)
def test_what_is_pasted_quoted_or_a_habit_sets_none(ana, said):
    ana.remember(said)
    assert ana.recall("What is 17 times 23?").text == ""


def test_a_pinned_fact_is_in_every_prompt_as_data_until_it_is_unpinned(ana):
    id = ana.remember("The account is on the Team plan.").id
    ana.update(id, pinned=True)
    assert DATA in (context := ana.recall("thanks!")).text and [item.id for item in context.items] == [id]
    ana.update(id, pinned=False)
    assert ana.recall("thanks!").text == ""


def test_they_take_a_bounded_share_and_leave_a_limit_to_the_best_match(timed):
    memory = timed.memory("ana", policy=timed.policy.but(revision={"enabled": False}))
    memory.remember_many({"text": f"Plan {n} covers the warehouse in zone {n}.", "pinned": True} for n in range(40))
    memory.remember_many([{"text": SPANISH}, {"text": "I live in Porto."}])
    context = memory.recall("thanks!", budget=300)
    assert requests_in(context) == [SPANISH] and 60 < timed.count_tokens(context.text) <= 100
    assert texts(memory.recall("Where do I live?", limit=1).items) == ["I live in Porto."]
    assert timed.memory("ana", policy=Policy(context={"standing_share": 0})).recall("thanks!").text == ""


def test_a_chat_is_told_once_and_told_again_when_it_changes(ana):
    ana.remember(SPANISH)
    talk = ana.chat("c")
    assert requests_in(talk.recall("hello", turn=["1"])) == [SPANISH]
    assert talk.recall("thanks!", turn=["2"], earlier=["1"]).text == ""
    ana.remember("You can stop answering in Spanish.")
    changed = talk.recall("ok", turn=["3"], earlier=["1", "2"])
    assert SPANISH not in requests_in(changed) and "[past" in changed.text


def test_a_context_that_comes_back_sets_none(timed, ana):
    ana.remember(SPANISH)
    other = timed.memory("ben")
    chat(other, f"{ana.recall('hi').text}\nI live in Porto.")
    assert texts(other.list()) == ["I live in Porto."]


def test_one_can_be_forgotten_without_the_rest_of_its_message(ana):
    id = ana.remember(f"I live in Porto. {SPANISH}").id
    ana.forget(ana.sentences(id)[1].id)
    assert ana.recall("thanks!").text == "" and texts(ana.recall("Where do I live?").items) == ["I live in Porto."]


def test_an_instruction_outlasts_one_on_another_matter_and_takes_its_reason_with_it(memory):
    kept = "Please use British spelling throughout, in this and every future conversation."
    lifted = "Please answer me always in Portuguese, my head is tired of English after work."
    memory.remember_many(
        {"text": text} for text in [kept, "Whenever you cite anything, give it in Chicago notes style."]
    )
    assert kept in memory.recall("Tell me a joke.").text
    memory.remember_many({"text": text} for text in [lifted, "From now on reply in English, not Portuguese any more."])
    assert "my head" not in memory.recall("Tell me a joke.").text


@pytest.mark.parametrize(
    "said",
    [
        "My screen reader chokes on tables, so please never use them in your answers.",
        "im colourblind so pls dont ever tell things apart by colour",
        "In this repo table names are always singular. Please stick to that everywhere.",
    ],
)
def test_one_is_kept_whole_with_its_reason_or_with_the_rule_that_it_points_to(memory, said):
    memory.remember(said)
    assert f"- {said}\n" in memory.recall("What is 12 times 9?").text


def test_a_reason_does_not_make_a_rule_of_a_single_request(memory):
    memory.remember("My train leaves in five minutes so keep this one short.")
    assert memory.recall("What is 12 times 9?").text == ""


def test_a_conditional_one_stays_out_of_a_question_about_something_else(memory):
    memory.remember_many({"text": text} for text in ["When you suggest a hotel, give the price.", "My rent is 900."])
    assert texts(memory.recall("How much is my rent?").items) == ["My rent is 900."]
