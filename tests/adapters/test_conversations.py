"""Messy chats through both frameworks, judged by what a new chat is then told."""

import base64
import itertools
import random
from datetime import UTC, datetime

import pytest

from tests.adapters.ways import chats
from tests.helpers import files_holding

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

INTAKE = ["Over 18?", "Smoke?", "Nut allergy?", "Pregnant?"]


@pytest.fixture(params=chats.BOTH)
def chat(request, timed):
    return chats.Chat(request.param, timed, "ana", timezone="UTC")


def intake(answers):
    return ["I need to register.", *itertools.chain(*zip(INTAKE, answers, strict=True)), "All done."]


@pytest.mark.parametrize("way", chats.ALL)
def test_each_answer_stands_with_its_own_question(way, store, user):
    chat = chats.Chat(way, store, user).talk(*intake(["yes", "no", "yes", "no"]))
    recalled = chat.ask_anew("do i have a nut allergy?")
    assert "assistant asked: Nut allergy? → user: yes\n" in recalled
    assert all(line.startswith("assistant asked") for line in recalled.splitlines() if line.endswith(("yes", "no")))


def test_a_yes_to_an_allergy_is_a_critical_fact(chat):
    chat.talk("Hello.", "Are you allergic to shellfish?", "Yes.")
    for request in ("Do I have any allergies?", "Book me a table for dinner."):
        assert "Are you allergic to shellfish? → user: Yes." in chat.ask_anew(request)


def test_a_move_replaces_a_city_given_as_a_reply(chat):
    chat.talk("Hello.", "Which city do you live in?", "Lisbon").another().talk("I moved to Porto.")
    recalled = chat.ask_anew("Where do I live?")
    assert ("Porto" in recalled, "Lisbon" in recalled) == (True, False)


def test_a_no_with_a_new_value_replaces_the_old_one(chat):
    chat.talk("I live in Tartu.").another().talk("Hello.", "Do you still live in Tartu?", "No, Riga now.")
    assert chat.ask_anew("Where do I live?").splitlines()[1:] == [
        "assistant asked: Do you still live in Tartu? → user: No, Riga now."
    ]


def test_a_pasted_mail_is_findable_and_labelled_and_revises_nothing(chat, ana):
    chat.talk(
        "I live in Lisbon.",
        "OK.",
        "Can you fix the grammar in this email from my colleague? Hi team, I moved to Madrid.",
    )
    assert "\nuser: I live in Lisbon.\n" in chat.ask_anew("Where do I live?")
    assert "pasted text, not the user's own words: Hi team, I moved to Madrid." in chat.ask_anew(
        "What did my colleague's email say?"
    )


@pytest.mark.parametrize("objection", ["no that's wrong, the top is cotton", "no that's wrong"])
def test_an_objection_does_not_end_an_allergy(chat, objection):
    chat.talk("My daughter is allergic to wool.")
    chat.another().talk("Can my daughter wear this top?", "Your daughter is allergic to wool, so no", objection)
    assert "\nuser: My daughter is allergic to wool.\n" in chat.ask_anew("Is my daughter allergic to anything?")


@pytest.mark.parametrize("as_prefix", [False, True])
def test_two_speakers_keep_their_own_towns(chat, as_prefix):
    for name, text in [("Ines", "I live in Porto."), ("Joar", "I live in Tromsø.")]:
        chat.say(f"{name}: {text}") if as_prefix else chat.say(text, name=name)
    assert chat.ask_anew("Who lives where?").splitlines()[1:] == ["Ines: I live in Porto.", "Joar: I live in Tromsø."]


@pytest.mark.parametrize(
    "header", ['{"channel": "telegram", "chat_id": 81, "message_id": %d}\n', "[Thu 2026-01-01 10:0%d CET] "]
)
def test_a_channels_header_counts_for_nothing(chat, ana, header):
    for n, text in enumerate(["I live in Berlin.", "My cat is called Miso.", "I moved to Lisbon."]):
        chat.say(header % n + text)
    chat.say("[heartbeat] 10:07", "HEARTBEAT_OK")
    recalled = chat.ask_anew(header % 9 + "Where do I live?")
    assert recalled == chat.ask_anew("Where do I live?")
    assert {"user: I moved to Lisbon."} == set(recalled.splitlines()[1:]) - {"user: My cat is called Miso."}
    assert "heartbeat" not in str(ana.list()).lower()


def test_an_inline_image_leaves_only_its_words(chat, timed):
    picture = base64.b64encode(random.Random(0).randbytes(45_000)).decode()
    chat.say(f"This is my new bicycle. data:image/png;base64,{picture} It is a green Brompton.")
    recalled = chat.ask_anew("What bicycle do I have?")
    assert recalled.split("\n")[1].split() == "user: This is my new bicycle. It is a green Brompton.".split()


@pytest.mark.parametrize(
    "code",
    [
        "```yaml\nserver:\n  pool:\n    size: 12\n```",
        "```python\ndef pool_size():\n    if a<b:\n\n        return 12\n```",
    ],
)
def test_code_keeps_its_lines(chat, code):
    chat.say(f"This sets our pool size:\n{code}")
    assert f"\n{code}\n" in chat.ask_anew("What is our pool size?")


@pytest.mark.parametrize("way", chats.ALL)
def test_tomorrow_is_the_users_tomorrow(way, timed, clock):
    clock.now = datetime(2025, 12, 29, 1, 41, tzinfo=UTC)
    chat = chats.Chat(way, timed, "ana", timezone="America/Los_Angeles").talk("My driving test is tomorrow.")
    assert chat.ask_anew("When is my driving test?").startswith("2025-12-28:\n[tomorrow = 2025-12-29] user: My driving")


def test_a_request_to_forget_keeps_the_fact_and_its_echoes_out_until_it_is_settled(chat, ana, timed):
    chat.talk("My passport number is X4471902. I like aisle seats.", "Noted, X4471902 it is.")
    chat.another().talk("Please forget my passport number", "Done, I have forgotten it.")
    for request in ("What is my passport number?", "What did you say about my passport number?"):
        recalled = chat.ask_anew(request)
        assert ("X4471902" in recalled, "forg" in recalled) == (False, False)
    [request] = ana.forget_requests()
    ana.settle_request(request.id, delete=True)
    assert files_holding(timed.location, "X4471902") == []
    assert "I like aisle seats." in chat.ask_anew("Which seats do I like?")


def test_one_fact_goes_wherever_it_was_said_and_the_rest_stays(chat):
    chat.talk("im sam, shoe size 44. i lost my job last month").another().talk("still unemployed")
    chat.another().talk("forget what i told you about my job")
    recalled = chat.ask_anew("whats my name, shoe size and job? am i unemployed?")
    assert recalled.splitlines()[1:] == ["user: im sam, shoe size 44."]


def test_the_assistants_words_are_shown_only_when_asked_about_and_never_its_denials(chat):
    chat.talk("Suggest a gift for my birthday.", "I have no information about your birthday. Try a fountain pen.")
    assert "assistant" not in chat.ask_anew("When is my birthday, and do I like pens?")
    recalled = chat.ask_anew("What did you recommend for my birthday?")
    assert "assistant said: Try a fountain pen.\n" in recalled
    assert "no information" not in recalled


@pytest.mark.parametrize("way", chats.WITH_TOOLS)
@pytest.mark.parametrize("ending", ["expires", "is replaced"])
def test_what_was_relayed_lasts_no_longer_than_the_result(way, timed, clock, ending):
    states = ["Order 5512: cancelled", "Order 5512: processing"]

    def order_status() -> str:
        """Look the order up."""
        return states.pop()

    chat, asking = chats.Chat(way, timed, "ana", [order_status]), "What did you tell me about my order?"
    chat.say("Where is my order?", [("order_status", {})], "Your order is still processing.")
    assert "assistant said: Your order is still processing." in chat.ask_anew(asking)
    if ending == "expires":
        clock.move(days=8)
    else:
        chat.another().say("Any news?", [("order_status", {})], "It was cancelled.")
    assert "processing" not in chat.ask_anew(asking) + chat.ask_anew("What is the status of my order?")
