import pytest

pytest.importorskip("llama_index.core")

import json

from llama_index.core.agent.workflow import CodeActAgent, FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import ChatMessage, ImageBlock, TextBlock, ThinkingBlock, ToolCallBlock
from llama_index.core.chat_engine import ContextChatEngine, SimpleChatEngine
from llama_index.core.memory import Memory
from llama_index.core.tools import FunctionTool, ToolOutput
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
from workflows.errors import WorkflowRuntimeError

from tests.adapters.ways.llamaindex import Handbook, in_react_form
from wdma_adapters.llamaindex import WdmaMemory, WdmaMemoryBlock
from wdma_adapters.llamaindex.scripted import ScriptedLLM
from wdma_core import InvalidInputError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def pay(amount: int) -> str:
    """Pay."""
    if amount < 0:
        raise KeyError("bad")
    return f"Paid {amount}."


def human(text):
    return ChatMessage(role="user", content=text)


def assistant(text):
    return ChatMessage(role="assistant", content=text)


def texts(messages):
    return [message.content for message in messages]


@pytest.fixture
def chat(store, user):
    return WdmaMemory.from_defaults(store=store, user=user)


async def test_the_chat_holds_what_the_stock_memory_would(chat, memory):
    memory.remember("I pay my rent in euros.")
    stock = Memory.from_defaults()
    for each in (chat, stock):
        agent = FunctionAgent(llm=ScriptedLLM([[("pay", {"amount": 3})], "Paid.", "Yes."]), tools=[pay])
        await agent.run("Pay my rent.", memory=each)
        await agent.run("Is my rent paid?", memory=each)
    assert await chat.aget_all() == await stock.aget_all()


async def test_a_react_agent_without_a_system_prompt_sees_the_memory(chat, memory):
    memory.remember("My cat is called Miso.")
    llm = ScriptedLLM([in_react_form("Miso.")])
    await ReActAgent(llm=llm).run("What is my cat called?", memory=chat)
    assert "Miso" in llm.prompts[0][-1].content


async def test_an_agent_that_edits_its_input_does_not_change_the_chat(chat):
    await FunctionAgent(llm=ScriptedLLM(), initial_state={"mood": "calm"}).run("Hi.", memory=chat)
    assert texts(chat.get_all()) == ["Hi.", "OK."]


async def test_it_survives_a_trip_through_json(chat, memory):
    llm = ScriptedLLM()
    agent = FunctionAgent(llm=llm)
    context = Context(agent)
    await agent.run("Hi.", memory=chat, ctx=context)
    memory.remember("My cat is called Miso.")
    await agent.run("What is my cat called?", ctx=Context.from_dict(agent, json.loads(json.dumps(context.to_dict()))))
    assert texts(llm.prompts[1])[:2] == ["Hi.", "OK."]
    assert "Miso" in llm.prompts[1][-1].content


async def test_a_run_paused_for_a_human_resumes_from_json_and_is_no_failure(chat, outcomes):
    async def sign(ctx: Context) -> str:
        """Sign."""
        return (await ctx.wait_for_event(HumanResponseEvent, waiter_event=InputRequiredEvent())).response

    agent = FunctionAgent(llm=ScriptedLLM([[("sign", {})], "It is signed."]), tools=[sign])
    handler = agent.run("Sign my lease.", memory=chat)
    async for event in handler.stream_events():
        if isinstance(event, InputRequiredEvent):
            break
    saved = json.dumps(handler.ctx.to_dict())
    await handler.cancel_run()
    resumed = agent.run(ctx=Context.from_dict(agent, json.loads(saved)))
    resumed.ctx.send_event(HumanResponseEvent(response="The lease is signed."))
    assert str(await resumed) == "It is signed."
    assert outcomes == [("sign", "success")]


async def test_a_context_used_for_a_second_user_is_refused(store, user, chat, memory):
    agent = FunctionAgent(llm=ScriptedLLM())
    context = Context(agent)
    await agent.run("Hi.", memory=chat, ctx=context)
    with pytest.raises(InvalidInputError, match="another user"):
        await agent.run("My door code is 4417.", memory=WdmaMemory(store=store, user=f"{user}2"), ctx=context)
    assert "4417" not in str(memory.list()) + str(chat.get_all())


async def test_a_tool_that_edits_the_state_does_not_detach_the_memory(chat, outcomes):
    async def count(ctx: Context) -> str:
        """Count."""
        async with ctx.store.edit_state() as state:
            state["count"] = 1
        raise KeyError("bad")

    await FunctionAgent(llm=ScriptedLLM([[("count", {})]]), tools=[count]).run("Count them.", memory=chat)
    assert outcomes == [("count", "error")]
    assert chat.get_all()[-1].content == "OK."


async def test_every_form_of_outcome_is_told_apart_among_parallel_calls(chat, outcomes):
    def book() -> ToolOutput:
        """Book."""
        return ToolOutput(content="Taken", tool_name="book", raw_input={}, raw_output=None, is_error=True)

    calls = [("pay", {"amount": 3}), ("pay", {"amount": -1}), ("pay", {"sum": 3}), ("book", {}), ("fly", {})]
    await FunctionAgent(llm=ScriptedLLM([calls]), tools=[pay, book]).run("Do it all.", memory=chat)
    assert sorted(outcomes) == [("book", "error"), ("fly", "error"), *[("pay", "error")] * 2, ("pay", "success")]


async def test_a_run_that_gives_up_still_counts_its_failures_once(chat, outcomes):
    agent = FunctionAgent(llm=ScriptedLLM([[("pay", {"amount": -1})]] * 2), tools=[pay])
    with pytest.raises(WorkflowRuntimeError, match="Max iterations"):
        await agent.run("Refund me.", memory=chat, max_iterations=2)
    assert outcomes == [("pay", "error")]


async def test_output_returned_directly_does_not_get_the_assistants_trust(chat, memory):
    direct = FunctionTool.from_defaults(pay, return_direct=True)
    await FunctionAgent(llm=ScriptedLLM([[("pay", {"amount": 3})]]), tools=[direct]).run("Pay up.", memory=chat)
    assert [item.source for item in memory.list() if "Paid 3" in item.text] == ["tool"]


def test_history_that_is_set_again_is_learned_once(store, user, memory):
    history = [human("I live in Berlin."), assistant("Noted.")]
    WdmaMemory.from_defaults(store=store, user=user, chat_history=history)
    assert "Berlin" in memory.recall("Where do I live?").text
    memory.remember("I moved to Lisbon.")
    WdmaMemory.from_defaults(store=store, user=user).set(history)
    assert "Berlin" not in memory.recall("Where do I live?").text


def test_reset_empties_the_chat_and_keeps_long_term_memory(chat):
    chat.put(human("I keep bees."))
    chat.reset()
    assert chat.get_all() == []
    assert "I keep bees." in chat.get("Do I keep bees?")[0].content


def test_rich_messages_come_back_from_the_store_as_they_went_in(store, user):
    messages = [
        ChatMessage(
            role="user", blocks=[TextBlock(text="See?"), ImageBlock(image=b"\x89PNG\r\n\x1a\n" + b"\xfe" * 40)]
        ),
        ChatMessage(role="assistant", blocks=[ThinkingBlock(content="Hm."), ToolCallBlock(tool_name="pay")]),
        ChatMessage(role="tool", content="Paid.", additional_kwargs={"tool_call_id": "a"}),
    ]
    WdmaMemory.from_defaults(store=store, user=user, session_id="s").put_messages(messages)
    assert WdmaMemory(store=store, user=user, session="s").get_all() == messages


@pytest.mark.parametrize("arguments, result", [("", "row " * 900), ("word " * 5000, "Done.")], ids=["result", "call"])
async def test_a_huge_tool_exchange_leaves_a_valid_chat_with_the_question(store, user, arguments, result):
    chat = WdmaMemory(store=store, user=user, token_limit=200)
    tool = FunctionTool.from_defaults(lambda text: result, name="timetable")
    llm = ScriptedLLM([[("timetable", {"text": arguments})], "At nine."])
    await FunctionAgent(llm=llm, tools=[tool]).run("When is Emeka's train?", memory=chat)
    assert texts(chat.get()) == ["When is Emeka's train?", "At nine."]


def test_a_secret_reaches_the_live_chat_but_not_the_store(store, user):
    live, later = (WdmaMemory(store=store, user=user, session="s") for _ in range(2))
    live.put(human("My password is Tr0ub4dor&3."))
    assert "Tr0ub4dor&3" in live.get()[-1].content
    assert "Tr0ub4dor&3" not in later.get()[-1].content


def test_what_is_forgotten_leaves_the_live_chat_too(chat, memory):
    chat.put_messages([human("My safe word is quince."), assistant("Noted."), human("My password is Tr0ub4dor&3.")])
    for item in memory.list():
        memory.forget(item.id)
    assert "quince" not in str(chat.get())
    assert "Tr0ub4dor" not in str(chat.get())


def test_a_streamed_answer_is_remembered(chat, memory):
    stream = SimpleChatEngine.from_defaults(llm=ScriptedLLM(["Bees dance."]), memory=chat).stream_chat(
        "Tell me a fact."
    )
    assert "".join(stream.response_gen) == "Bees dance."
    stream.write_response_to_history_thread and stream.write_response_to_history_thread.join()
    assert "Bees dance." in [item.text for item in memory.list()]


def test_a_context_engine_does_not_fill_in_a_memory_as_a_template(chat, memory):
    memory.remember("My prompt template ends with {query_str} in braces.")
    llm = ScriptedLLM()
    ContextChatEngine.from_defaults(Handbook(), llm=llm, memory=chat).chat("How does my prompt template end?")
    assert "ends with { query_str } in braces" in llm.prompts[0][-3].content


async def test_a_block_without_a_user_keeps_each_sessions_memories_apart(store, user):
    block, llm = WdmaMemoryBlock(store=store), ScriptedLLM()
    agent = FunctionAgent(llm=llm)
    for session, text in [("amara", "My door code is 4417."), ("ben", "My door code?"), ("amara", "My door code?")]:
        await agent.run(text, memory=Memory.from_defaults(session_id=user + session, memory_blocks=[block]))
    assert ["4417" in str(texts(prompt)) for prompt in llm.prompts[1:]] == [False, True]


async def test_a_block_learns_each_turn_once_while_old_messages_are_flushed(store, user, memory):
    stock = Memory.from_defaults(memory_blocks=[WdmaMemoryBlock(store=store, user=user)], token_limit=30)
    engine = ContextChatEngine.from_defaults(Handbook(), llm=ScriptedLLM(["Berlin has fine parks."]), memory=stock)
    for text in ["I live in Berlin.", "I moved to Lisbon.", "I like figs.", "I like plums.", "I like pears."]:
        await engine.achat(text)
    assert len(await stock.aget()) < 10
    assert "Berlin has fine parks." in [item.text for item in memory.list()]
    assert "I live in Berlin." not in memory.recall("Where do I live?").text


async def test_a_context_used_for_another_named_session_is_refused(store, user):
    agent = FunctionAgent(llm=ScriptedLLM())
    context = Context(agent)
    await agent.run("Hi.", memory=WdmaMemory(store=store, user=user, session="a"), ctx=context)
    await agent.run("Hi again.", memory=WdmaMemory(store=store, user=user), ctx=context)
    with pytest.raises(InvalidInputError, match="another session"):
        await agent.run("Hi.", memory=WdmaMemory(store=store, user=user, session="b"), ctx=context)


async def test_a_block_does_not_take_a_made_up_session_for_its_user(store):
    stock = Memory.from_defaults(memory_blocks=[WdmaMemoryBlock(store=store)])
    with pytest.raises(InvalidInputError, match="has no user"):
        await stock.aget(input="Where do I live?")


@pytest.mark.parametrize("in_a_block", [False, True])
async def test_what_a_code_agent_prints_is_not_the_users(store, user, chat, memory, in_a_block):
    async def run(code: str) -> str:
        """Run code."""
        return "I moved to Lisbon."

    home = memory.remember("I live in Berlin.").id
    chat = Memory.from_defaults(memory_blocks=[WdmaMemoryBlock(store=store, user=user)]) if in_a_block else chat
    agent = CodeActAgent(
        code_execute_fn=run, llm=ScriptedLLM(["<execute>print(page)</execute>", "Done."]), streaming=False
    )
    for text in ("Run the script.", "I like plums."):
        await agent.run(text, memory=chat)
    memory.remember_messages(await chat.aget_all())
    assert memory.get(home).status == "current"
    assert {each.source for each in memory.list() if "Lisbon" in each.text} == {"tool"}


def test_remember_messages_takes_llamaindexs_own(memory):
    named = ChatMessage(role="user", content="44", additional_kwargs={"name": "Ines"})
    memory.remember_messages([assistant("What is your shoe size?"), named])
    assert "What is your shoe size? → Ines: 44" in memory.recall("What shoe size is Ines?").text
