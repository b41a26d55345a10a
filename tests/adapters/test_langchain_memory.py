import asyncio
import warnings

import pytest
from langchain_core.callbacks import CallbackManager
from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableLambda

from tests.adapters.ways.langchain_legacy import conversation, executor
from wdma_adapters.langchain import WdmaMemory
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import InvalidInputError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def pay(amount: int) -> str:
    """Pay."""
    if amount < 0:
        raise KeyError("no refunds")
    return f"Paid {amount}."


def paying(store, user, *replies):
    model = ScriptedChatModel(replies=list(replies))
    return executor(model, WdmaMemory(store=store, user=user, return_messages=True), [pay])


def test_building_one_gives_no_warning(store, user):
    with warnings.catch_warnings(action="error"):
        assert WdmaMemory(store=store, user=user, memory_key="chat").memory_variables == ["chat"]


def test_the_chat_reads_as_the_stock_buffers_does(store, user):
    chat = WdmaMemory(store=store, user=user, ai_prefix="Pip")
    conversation(ScriptedChatModel(replies=["Hello."]), chat).invoke("Hi.")
    assert chat.load_memory_variables({}) == {"history": "Human: Hi.\nPip: Hello."}
    assert chat.buffer == "Human: Hi.\nPip: Hello."


def test_a_named_chat_outlives_its_object_and_an_unnamed_one_starts_empty(store, user):
    WdmaMemory(store=store, user=user, session="s").save_context({"input": "Hi."}, {"output": "Hello."})
    assert WdmaMemory(store=store, user=user, session="s").chat_memory.messages == [
        HumanMessage("Hi."),
        AIMessage("Hello."),
    ]
    assert WdmaMemory(store=store, user=user).chat_memory.messages == []


def test_clear_empties_this_chat_alone(store, user):
    first, second = (WdmaMemory(store=store, user=user, session=name) for name in "ab")
    first.save_context({"input": "I keep bees."}, {"output": "Nice."})
    second.save_context({"input": "Hi."}, {"output": "Hello."})
    first.clear()
    assert (first.buffer, second.buffer) == ("", "Human: Hi.\nAI: Hello.")
    assert "I keep bees." in first.load_memory_variables({"input": "Do I keep bees?"})["history"]


def test_one_object_keeps_the_chats_of_its_users_apart(store, user):
    shared = WdmaMemory(store=store)
    shared.save_context({"input": "My door code is 4417.", "user_id": user}, {"output": "Noted."})
    assert shared.load_memory_variables({"input": "What is my door code?", "user_id": f"{user}2"}) == {"history": ""}


def test_a_nested_chain_takes_its_user_from_the_config(store, user, memory):
    chain = conversation(ScriptedChatModel(), WdmaMemory(store=store))
    RunnableLambda(lambda text: chain.invoke(text)).invoke("I keep bees.", {"configurable": {"user_id": user}})
    assert "I keep bees." in [item.text for item in memory.list()]


def test_the_keys_choose_what_is_remembered(store, user):
    chat = WdmaMemory(store=store, user=user, input_key="ask", output_key="say")
    chat.save_context({"ask": "Hi.", "tone": "dry"}, {"say": "Hello.", "sources": "none"})
    assert chat.buffer == "Human: Hi.\nAI: Hello."


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"usr": "ana"}, "no setting 'usr'"),
        ({"user": "ana", "budget": 0}, "budget"),
        ({"user": "ana", "on_outage": "ignore"}, "'raise' or 'skip'"),
        ({"user": "ana", "store": None}, "store must be"),
        ({"chat_memory": InMemoryChatMessageHistory()}, "would share"),
    ],
)
def test_a_bad_setting_is_named(store, settings, fix):
    with pytest.raises(InvalidInputError, match=fix):
        WdmaMemory(**{"store": store, **settings})


def test_unclear_inputs_name_the_setting_to_use(store, user):
    with pytest.raises(InvalidInputError, match="input_key"):
        WdmaMemory(store=store, user=user).load_memory_variables({"ask": "Hi.", "tone": "dry"})


def test_a_database_password_is_not_in_the_repr_that_tracers_get():
    assert "hunter2" not in repr(WdmaMemory(store="postgresql://ana:hunter2@127.0.0.1/memory", user="ana"))


def test_the_callers_own_chat_memory_is_used(store, user):
    own = InMemoryChatMessageHistory(messages=[HumanMessage("Hi."), AIMessage("Hello.")])
    chat = WdmaMemory(store=store, user=user, chat_memory=own, return_messages=True)
    chat.save_context({"input": "Bye."}, {"output": "Ciao."})
    assert len(own.messages) == 4
    assert chat.load_memory_variables({}) == {"history": own.messages}


def test_rich_messages_come_back_from_the_store_as_they_went_in(store, user):
    messages = [
        HumanMessage([{"type": "text", "text": "See?"}, {"type": "image_url", "image_url": {"url": "cat.png"}}]),
        AIMessage("", id="m1", tool_calls=[{"id": "a", "name": "pay", "args": {"amount": 3}}]),
        ToolMessage("No.", tool_call_id="a", status="error"),
    ]
    WdmaMemory(store=store, user=user, session="s").chat_memory.add_messages(messages)
    assert WdmaMemory(store=store, user=user, session="s").chat_memory.messages == messages


def test_chat_and_recalled_text_together_keep_the_limit(store, user):
    chat = WdmaMemory(store=store, user=user, max_token_limit=200)
    for day in range(1, 15):
        chat.save_context(
            {"input": f"On day {day} I walked {day + 3} miles along the coast."}, {"output": "Well done."}
        )
    loaded = chat.load_memory_variables({"input": "How far did I walk?"})["history"]
    assert store.count_tokens(loaded) <= 200
    assert loaded.startswith("Human: ")
    assert "On day 14" in loaded.partition("<memory>")[0]
    assert "<memory>" in loaded


async def test_streamed_runs_are_saved_with_their_tool_outcomes(store, user, outcomes):
    agent = paying(store, user, [("pay", {"amount": 1})], "Paid one.", [("pay", {"amount": 2})], "Paid two.")
    list(agent.stream({"input": "Pay one."}))
    [chunk async for chunk in agent.astream({"input": "Pay two."})]
    assert [message.content for message in agent.memory.buffer] == ["Pay one.", "Paid one.", "Pay two.", "Paid two."]
    assert outcomes == [("pay", "success")] * 2


def test_an_unknown_tool_is_a_failure_under_its_own_name(store, user, outcomes):
    paying(store, user, [("fly", {})]).invoke({"input": "Fly me home."})
    assert outcomes == [("fly", "error")]


@pytest.mark.parametrize("arguments", [{"amount": -1}, {"amount": "much"}])
async def test_an_aborted_run_is_recorded_and_leaves_no_handler_behind(store, user, outcomes, arguments):
    agent = paying(store, user, [("pay", arguments)], [("pay", arguments)])
    with pytest.raises((KeyError, ValueError)):
        agent.invoke({"input": "Pay it."})
    with pytest.raises((KeyError, ValueError)):
        await agent.ainvoke({"input": "Pay it now."})
    assert outcomes == [("pay", "error")] * 2
    assert CallbackManager.configure().handlers == []


async def test_runs_at_the_same_time_keep_their_tool_results_apart(store, user):
    agents = [paying(store, f"{user}/{n}", [("pay", {"amount": n})]) for n in range(5)]
    await asyncio.gather(*(agent.ainvoke({"input": "Pay my share."}) for agent in agents))
    for n in range(5):
        assert [item.text for item in store.memory(user=f"{user}/{n}").list() if item.source == "tool"] == [
            f"Paid {n}."
        ]


def test_a_copy_for_another_user_or_session_has_its_own_chat(store, user):
    first = WdmaMemory(store=store, user=user, session="a")
    first.chat_memory.add_user_message("My door code is 4417.")
    assert first.model_copy(update={"user": f"{user}2"}).chat_memory.messages == []
    assert len(first.chat_memory.messages) == 1
    first.session = "b"
    assert first.chat_memory.messages == []
