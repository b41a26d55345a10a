"""What every way in promises."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from blockbuster import blockbuster_ctx

from tests.adapters.ways import ALL, way
from tests.adapters.ways.base import SYSTEM_PROMPT
from wdma_core import InvalidInputError, MemoryStore, StorageError

pytestmark = [pytest.mark.parametrize("name", ALL), pytest.mark.filterwarnings("ignore::DeprecationWarning")]

CROWD = 8


def lockers(user):
    return {f"{user}/{n}": str(7100 + n) for n in range(CROWD)}


def assert_each_saw_only_their_own(numbers, exchanges):
    for own, exchange in zip(numbers.values(), exchanges, strict=True):
        assert [number for number in numbers.values() if number in str(exchange.prompts)] == [own]


def test_a_new_chat_is_told_what_is_true_now(name, store, user):
    agent = way(name, store)
    agent.ask(user, "I live in Berlin.")
    agent.ask(user, "I moved to Lisbon.")
    exchange = agent.ask(user, "Where do I live?", "In Lisbon.")
    assert "Lisbon" in exchange.recalled
    assert "Berlin" not in exchange.recalled
    assert exchange.answer == "In Lisbon."


def test_the_prompt_before_the_latest_turn_is_the_same_whatever_is_recalled(name, store, user, memory):
    memory.remember_many([{"text": "Bea keeps bees."}, {"text": "Bea's car is a green Volvo."}])
    agent = way(name, store)
    exchanges = [agent.ask(user, question) for question in ("Who keeps bees?", "What car does Bea drive?")]
    first, second = ("\n".join(exchange.prompts[0]).partition("<memory>")[0] for exchange in exchanges)
    assert exchanges[0].recalled != exchanges[1].recalled
    assert first == second
    assert SYSTEM_PROMPT in first


def test_with_nothing_to_recall_nothing_is_added(name, store, user):
    assert "<memory>" not in str(way(name, store).ask(user, "What is the boiling point of water?").prompts)


def test_only_what_the_user_and_the_model_said_is_stored(name, store, user, memory):
    memory.remember("Tomasz rows on Sundays.")
    assert way(name, store).ask(user, "When does Tomasz row?", "On Sunday mornings, it seems.").recalled
    assert {(item.source, item.text) for item in memory.list()} == {
        ("user", "Tomasz rows on Sundays."),
        ("user", "When does Tomasz row?"),
        ("assistant", "On Sunday mornings, it seems."),
    }


async def test_many_users_at_once_see_only_their_own_and_never_block_the_loop(name, store, user):
    agent, numbers = way(name, store), lockers(user)
    await agent.aask(user, "This first run lets the framework finish its imports.")
    with blockbuster_ctx(["wdma_core", "wdma_adapters"]):
        await asyncio.gather(*(agent.aask(each, f"My locker number is {n}.") for each, n in numbers.items()))
        exchanges = await asyncio.gather(*(agent.aask(each, "What is my locker number?") for each in numbers))
    assert_each_saw_only_their_own(numbers, exchanges)


def test_many_threads_at_once_see_only_their_own(name, store, user):
    agent, numbers = way(name, store), lockers(user)
    if "ask" not in {method for kind in type(agent).__mro__[:-2] for method in vars(kind)}:
        pytest.skip("this agent has only an async interface")
    with ThreadPoolExecutor(CROWD) as pool:
        list(pool.map(lambda each: agent.ask(each, f"My locker number is {numbers[each]}."), numbers))
        exchanges = list(pool.map(lambda each: agent.ask(each, "What is my locker number?"), numbers))
    assert_each_saw_only_their_own(numbers, exchanges)


def test_no_user_is_an_error(name, store):
    with pytest.raises(InvalidInputError, match="no user was given"):
        way(name, store).ask(None, "Who am I?")


@pytest.mark.parametrize("text", ["a NUL \0 and half a pair \ud83d", "{query_str} {history} <|endoftext|>"])
def test_odd_text_does_not_break_the_turn(name, store, user, text):
    assert way(name, store).ask(user, text, "Fine.").answer == "Fine."


@pytest.fixture(scope="module")
def closed_store(tmp_path_factory):
    with MemoryStore.open(tmp_path_factory.mktemp("closed")) as store:
        return store


def test_an_outage_fails_the_turn_by_default(name, closed_store):
    with pytest.raises(StorageError):
        way(name, closed_store).ask("ana", "Are you there?")


def test_a_skipped_outage_is_logged_and_the_turn_goes_on(name, closed_store, caplog):
    with caplog.at_level(logging.WARNING, "wdma.adapters"):
        exchange = way(name, closed_store, on_outage="skip").ask("ana", "Are you there?", "Yes.")
    assert exchange.answer == "Yes."
    assert "Are you there?" in str(exchange.prompts[0])
    assert "Memory is unavailable" in caplog.text
    assert "Are you there?" not in caplog.text
