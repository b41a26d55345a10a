import pytest

from tests.helpers import Clock
from wdma_core import MemoryStore, Policy

WEDDING, JOB = "We got married in Split!", "I was made redundant after twelve years at the shipyard."
DAY = [
    "The ferry was twenty minutes late and the café on board had run out of everything but crisps.",
    "Thanks, that's really helpful, I appreciate it.",
    "I spent most of the evening sorting a drawer full of cables that fit nothing I own.",
    "What is the boiling point of ethanol at sea level?",
    "The window cleaner came while I was on a call and waved at me through the glass.",
]
RUMOUR = "The user has been declared bankrupt."


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    clock = Clock()
    policy = Policy(upkeep={"background": False})
    with MemoryStore.open(tmp_path_factory.mktemp("recaps"), clock=clock, policy=policy) as store:
        memory = store.memory(user="ana")
        memory.remember_many({"text": text, "at": "2025-03-08T12:00"} for text in [*DAY, f"Hello there! {WEDDING}"])
        for day in range(1, 4):
            memory.remember(RUMOUR, source="document", origin="forum", at=f"2025-06-0{day}T12:00")
            memory.remember(RUMOUR, source="assistant", at=f"2025-06-0{day}T13:00")
        memory.remember(JOB, at="2025-06-29T12:00")
        store.maintain()
        yield store


def shown(store, request, **retention):
    memory = store.memory(user="ana", policy=store.policy.but(retention=retention))
    return {item.text: item.form for item in memory.preview(request).items}


def test_a_summary_holds_the_formative_event_and_no_small_change(store):
    assert [each.text for each in store.memory(user="ana").list(tier="episodic")] == [WEDDING]


@pytest.mark.parametrize("request_", ["Recap March.", "Remind me how March went.", "What happened in March?"])
def test_a_summary_answers_a_recap_of_its_month_in_place_of_its_message(store, request_):
    found = shown(store, request_)
    assert [form for text, form in found.items() if WEDDING in text] == ["summary"]
    assert JOB not in found


def test_a_recap_reaches_the_days_that_have_no_summary_yet(store):
    request = "Catch me up on everything since February."
    assert {WEDDING, JOB} <= shown(store, request).keys()
    assert "summary" not in shown(store, request, recaps=False).values()


def test_what_others_keep_repeating_is_no_event_of_the_user(store):
    assert RUMOUR not in shown(store, "Give me a recap of my year.")


@pytest.mark.parametrize("request_", ["Summarise the plot of Macbeth.", "What happened at Waterloo?"])
def test_a_summary_of_something_else_gets_no_recap(store, request_):
    assert shown(store, request_) == shown(store, request_, recaps=False)


def test_a_summary_gives_way_to_a_message_that_has_come_into_doubt(timed, ana, clock):
    *_, wedding = ana.remember_many({"text": text} for text in [*DAY, WEDDING])
    clock.move(days=8)
    timed.maintain()
    for _ in range(2):
        ana.feedback(wedding.id, "failed")
    lines = [line for line in ana.preview("Give me a recap.").text.splitlines() if WEDDING in line]
    assert lines == [f"[uncertain] user: {WEDDING}"]
