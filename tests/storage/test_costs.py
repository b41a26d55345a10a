"""Cost follows what is new. It is counted in calls made by our code, which no busy machine changes."""

import itertools
import sys
import threading

import pytest

from benchmarks import scaling
from tests.adapters.ways.chats import Chat
from tests.helpers import hashed_words
from wdma_adapters.langchain import WdmaMemory

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def plain(open_store):
    return open_store(embedder=hashed_words, policy={"revision": {"enabled": False}})


def calls_in(work, *arguments):
    calls = itertools.count()

    def count(frame, event, _):
        if event in ("call", "c_call") and frame.f_globals.get("__name__", "").startswith("wdma_"):
            next(calls)

    threading.setprofile(count)
    sys.setprofile(count)
    try:
        work(*arguments)
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    return next(calls)


def test_a_tool_call_costs_no_more_late_in_a_long_turn(plain):
    def look_up(number: int) -> str:
        """Look a parcel up."""
        return f"Parcel {number} is in the depot at gate {number * 7}."

    def cost(user, count):
        steps = [[("look_up", {"number": n})] for n in range(count)]
        return calls_in(Chat("middleware", plain, user, [look_up]).say, "Where are the parcels?", *steps, "Done.")

    _, two, four, eight, ten = (cost(str(user), count) for user, count in enumerate((2, 2, 4, 8, 10)))
    assert 0 < ten - eight < 1.5 * (four - two)


def test_a_turn_costs_no_more_in_a_long_chat(plain):
    def cost(length):
        plain.memory(user=str(length)).chat("c").append(scaling.chat_of(length))
        memory = WdmaMemory(store=plain, user=str(length), session="c", max_token_limit=300)

        def turn(asked):
            memory.load_memory_variables({"input": asked})
            memory.save_context({"input": asked}, {"output": "I see."})

        turn("Is the ferry late?")
        return calls_in(turn, "Who keeps bees?")

    assert 0 < cost(600) < 1.1 * cost(60)


def test_a_chinese_character_costs_no_more_in_a_long_text(plain):
    def cost(length):
        return calls_in(plain.memory(user=str(length)).remember, scaling.ideographs(length)) / length

    _, short, long = map(cost, (500, 4000, 16_000))
    assert 0 < long < 1.1 * short
