"""Lessons go to the agents that have their tool, at the step that needs them."""

import asyncio
from itertools import pairwise

import pytest

from tests.adapters.claude import Claude
from tests.adapters.test_growing_prompt import model_for
from tests.adapters.ways import chats, way
from tests.helpers import call, turn

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

LESSON = "give currency as a 3-letter upper-case code"
ERROR = "Error: currency must be a 3-letter code"
LIKE_BEFORE, UNLIKE = "Convert my savings to dollars.", "Who painted The Night Watch?"
BETWEEN_CALLS = ["middleware", "graph", "function_agent"]


def balance() -> str:
    """Look up the balance."""
    return "412 crowns"


def convert(currency: str) -> str:
    """Convert."""
    return "Converted." if currency.isupper() else ERROR


@pytest.fixture
def lesson(memory):
    attempts = (call("convert", {"currency": name}, convert(name)) for name in ("euros", "EUR"))
    memory.remember_messages(turn("Convert my balance to euros.", call("balance", {}, balance()), *attempts))
    (learned,) = memory.lessons()
    return learned


@pytest.mark.parametrize("name", ["middleware", "function_agent", "block"])
def test_a_lesson_is_offered_only_to_an_agent_that_has_its_tool(name, store, user, lesson):
    shown = [LESSON in chats.Chat(name, store, user, tools).say(LIKE_BEFORE) for tools in ([balance], [convert])]
    assert shown == [False, True]


def test_a_wrapped_model_has_the_tools_that_were_bound_to_it(store, user, lesson):
    with Claude() as claude:
        for tools in ([balance], [convert]):
            chats.Chat("graph", store, user, tools).say(LIKE_BEFORE, model=model_for("graph", claude))
        claude.shutdown()
    assert [LESSON in str(each) for each in claude.requests] == [False, True]


def test_a_workflow_has_the_tools_of_all_its_agents(store, user, lesson):
    shown = [way("workflow", store, tools).ask(user, LIKE_BEFORE).recalled for tools in ([balance], [convert])]
    assert [LESSON in each for each in shown] == [False, True]


@pytest.mark.parametrize("name", BETWEEN_CALLS)
def test_a_lesson_follows_the_call_before_its_tool_and_stays_there_until_it_is_forgotten(name, store, user, lesson):
    chat = chats.Chat(name, store, user, [balance, convert])
    chat.say(UNLIKE, [("balance", {})], [("balance", {})], "Rembrandt.")
    chat.say(LIKE_BEFORE)
    assert [str(prompt).count(LESSON) for prompt in chat.prompts] == [0, 1, 1, 1]
    role, text = chat.prompts[1][-1]
    assert (role, text.startswith(balance()), LESSON in text) == ("tool", True, True)
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(chat.prompts))
    store.memory(user).forget(lesson.id)
    chat.say("Thanks.")
    assert LESSON not in str(chat.prompts[-1])


@pytest.mark.parametrize("name", ["middleware", "react_agent", "workflow"])
def test_an_error_brings_its_lesson_at_once(name, store, user, memory, lesson):
    calls = ([("convert", {"currency": each})] for each in ("yen", "JPY"))
    *_, before, failed, mended = way(name, store, [convert]).ask(user, UNLIKE, *calls, "Done.").prompts
    assert [str(prompt).count(LESSON) for prompt in (before, failed, mended)] == [0, 1, 1]
    assert [each.id for each in memory.list() if LESSON in each.text and each.id != lesson.id] == []


@pytest.mark.parametrize("name", ["function_agent", "react_agent"])
def test_the_chat_history_keeps_no_lesson(name, store, user, lesson):
    agent = way(name, store, [balance, convert], session="s")
    assert LESSON in str(agent.ask(user, UNLIKE, [("balance", {})], "Done.").prompts[-1])
    history = str(asyncio.run(agent.memory(user).aget_all()))
    assert (balance() in history, LESSON in history) == (True, False)


@pytest.mark.parametrize("name", BETWEEN_CALLS)
def test_claude_takes_its_thinking_back_after_a_lesson_between_calls(name, store, user, memory, lesson):
    chat = chats.Chat(name, store, user, [balance, convert])
    with Claude() as claude:
        for text in (f"{UNLIKE} Do look up that.", "Thanks."):
            chat.say(text, model=model_for(name, claude))
        assert ([LESSON in str(each) for each in claude.requests], claude.thinking_sent()) == ([False, True, True], 2)
        memory.forget(lesson.id)
        chat.say("Goodbye.", model=model_for(name, claude))
        assert (LESSON in str(claude.requests[-1]), claude.thinking_sent()) == (False, 1)
        claude.shutdown()


@pytest.mark.parametrize(
    ("module", "kind"),
    [("openai", "ChatOpenAI"), ("anthropic", "ChatAnthropic"), ("google_genai", "ChatGoogleGenerativeAI")],
)
def test_tools_are_known_in_the_form_that_each_provider_binds(module, kind):
    from wdma_adapters.langchain.convert import tool_names

    model = getattr(pytest.importorskip(f"langchain_{module}"), kind)(model="any", api_key="none")
    assert tool_names(model.bind_tools([balance, convert]).kwargs["tools"]) == ["balance", "convert"]
