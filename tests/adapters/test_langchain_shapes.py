"""Chains, graphs, sub-agents and the libraries built on LangGraph."""

from datetime import UTC, datetime

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.runnables.history import RunnableWithMessageHistory

from tests.adapters.ways import chats
from tests.helpers import files_holding, statuses
from wdma_adapters.langchain import WdmaMemory, with_memory
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import InvalidInputError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."


@pytest.fixture
def berlin(memory):
    """Tells whether the user still lives in Berlin, with nothing said against it in their name."""
    id = memory.remember(BERLIN).id
    return lambda: memory.get(id).status == "current" and "Lisbon" not in str(memory.list(source="user"))


async def test_a_wrapped_model_learns_and_recalls_in_every_way_of_calling(store, user, memory):
    inner = ScriptedChatModel(replies=["Bees dance.", "Owls hoot.", "Cats purr.", "Dogs bark."])
    model = with_memory(inner, store, user)
    assert model.invoke("My cat is called Miso.").content == "Bees dance."
    assert (await model.ainvoke([("human", "I keep a tortoise.")])).content == "Owls hoot."
    assert [chunk.content for chunk in model.stream("Do I keep a tortoise?")][:2] == ["Cats", " purr."]
    assert "".join([chunk.content async for chunk in model.astream("What is my cat called?")]) == "Dogs bark."
    assert ["I keep a tortoise." in inner.prompts[2][0].content, "Miso" in inner.prompts[3][0].content] == [True, True]
    assert len(memory.list(source="assistant")) == 4


def test_of_a_wrapped_chain_only_the_input_is_the_users(store, user, berlin):
    model, prompt = ScriptedChatModel(), ChatPromptTemplate.from_template("Notes: {notes}\n{question}")
    chain = {"notes": lambda _: LISBON, "question": RunnablePassthrough()} | prompt | model | StrOutputParser()
    assert "".join(with_memory(chain, store, user).stream("Where do I live?")) == "OK."
    assert BERLIN in model.prompts[0][0].content
    assert berlin()


def test_a_chain_takes_its_user_and_zone_from_each_call(timed, clock):
    clock.now = datetime(2025, 12, 29, 1, 41, tzinfo=UTC)
    chain = with_memory(ChatPromptTemplate([("human", "{input}")]) | ScriptedChatModel(), timed)
    chain.invoke({"input": "My exam is tomorrow.", "user_id": "ana", "timezone": "America/Los_Angeles"})
    chain.invoke({"input": "My exam is tomorrow."}, {"configurable": {"user_id": "ben", "timezone": "Asia/Tokyo"}})
    for user, day in [("ana", "2025-12-29"), ("ben", "2025-12-30")]:
        assert f"tomorrow = {day}" in timed.memory(user).recall("When is my exam?").text


def test_what_cannot_be_wrapped_or_told_apart_is_refused(store, user):
    with pytest.raises(InvalidInputError, match="takes a chat model"):
        with_memory(StrOutputParser(), store, user)
    chain = ChatPromptTemplate([("human", "{page} {ask}")]) | ScriptedChatModel()
    with pytest.raises(InvalidInputError, match="input_key"):
        with_memory(chain, store, user).invoke({"page": LISBON, "ask": "Is this spelled right?"})


async def test_message_history_learns_and_says_what_it_lacks(store, user, memory):
    chain = RunnableWithMessageHistory(
        ScriptedChatModel(), lambda session: WdmaMemory(store=store, user=user, session=session).chat_memory
    )
    with pytest.warns(UserWarning, match="with_memory"):
        chain.invoke(BERLIN, {"configurable": {"session_id": "a"}})
        await chain.ainvoke(LISBON, {"configurable": {"session_id": "b"}})
    assert statuses(memory) == {BERLIN: "superseded", LISBON: "current"}


def test_message_history_around_a_wrapped_chain_stores_each_turn_once(store, user, memory, recwarn):
    chats.Chat("history", store, user).talk(BERLIN, "A fine city.", "I keep bees.")
    assert sorted(statuses(memory)) == ["A fine city.", "I keep bees.", BERLIN]
    assert [each for each in recwarn if "with_memory" in str(each.message)] == []


def test_remember_messages_takes_langchains_own(memory, berlin):
    messages = [
        AIMessage("Do you smoke?"),
        HumanMessage("no", name="Ines"),
        AIMessage("", tool_calls=[{"id": "a", "name": "browse", "args": {}}]),
        ToolMessage("Opened.", tool_call_id="a"),
        HumanMessage(LISBON),
    ]
    memory.remember_messages(messages)
    assert "Do you smoke? → Ines: no" in memory.recall("Does Ines smoke?").text
    assert [each.origin for each in memory.list() if each.text == "Opened."] == ["browse"]
    assert berlin()


@pytest.mark.parametrize("way", ["middleware", "graph"])
@pytest.mark.parametrize("listed", [False, True])
def test_a_human_message_that_a_tool_returns_is_not_the_users(way, store, user, berlin, listed):
    types = pytest.importorskip("langgraph.types")

    def browse():
        """Browse."""
        command = types.Command(
            update={"messages": [ToolMessage("Opened.", tool_call_id="call_0"), HumanMessage(LISBON)]}
        )
        return [command] if listed else command

    chat = chats.Chat(way, store, user, [browse])
    chat.say("Open the page.", [("browse", {})], "Done.")
    assert chat.prompts[-1][-1][1].endswith(LISBON)
    chat.say("Thanks, I like plums.")
    assert berlin()


def test_what_an_agent_tells_a_sub_agent_is_not_the_users(store, user, berlin):
    def delegate() -> str:
        """Delegate."""
        inner = chats.Chat("middleware", store, user)._agent(ScriptedChatModel())
        return inner.invoke({"messages": LISBON})["messages"][-1].text

    chats.Chat("middleware", store, user, [delegate]).say("Hand this over.", [("delegate", {})])
    assert berlin()


def test_an_agents_work_passed_on_under_its_name_is_not_the_users(store, user, berlin):
    chats.Chat("middleware", store, user).say(LISBON, name="web_researcher")
    assert berlin()


def test_deepagents_keeps_its_files_in_the_store_without_the_users_trust(store, user, memory, berlin):
    deepagents = pytest.importorskip("deepagents")
    from wdma_adapters.langchain import WdmaMiddleware, WdmaStore

    files = WdmaStore(store, user=lambda namespace: user)
    write, read = (
        ("write_file", {"file_path": "/notes.md", "content": LISBON}),
        ("read_file", {"file_path": "/notes.md"}),
    )
    model = ScriptedChatModel(replies=[[write], [read], "Saved."])
    backend = deepagents.backends.StoreBackend(namespace=lambda _: ("deep", "files"))
    agent = deepagents.create_deep_agent(model, backend=backend, store=files, middleware=[WdmaMiddleware(store, user)])
    agent.invoke({"messages": "Where do I live? Take a note."})
    assert BERLIN in model.prompts[0][-1].text
    assert LISBON in model.prompts[-1][-1].text
    assert berlin()


def test_langmem_works_on_the_store_and_a_person_is_erased_from_it(timed):
    langmem = pytest.importorskip("langmem")
    from langchain.agents import create_agent

    from wdma_adapters.langchain import WdmaStore

    namespace, files = ("memories", "{user_id}"), WdmaStore(timed)
    tools = [langmem.create_manage_memory_tool(namespace), langmem.create_search_memory_tool(namespace)]
    for person, pet in [("u1", "Quillmarrow"), ("u11", "Thistledown")]:
        calls = [
            [("manage_memory", {"content": f"The user's cat is called {pet}."})],
            [("search_memory", {"query": "cat"})],
        ]
        model = ScriptedChatModel(replies=calls)
        create_agent(model, tools, store=files).invoke({"messages": "Note it."}, {"configurable": {"user_id": person}})
        assert pet in model.prompts[-1][-1].text
    assert [each.source for each in timed.memory("memories.u1").list()] == ["assistant"]
    with pytest.warns(UserWarning, match=r"\('memories', 'u1'\).*namespaces=True"):
        assert timed.memory("u1").erase() == 0
    assert timed.memory("u1").erase(namespaces=True) == 1
    assert (files_holding(timed.location, "Quillmarrow"), files.list_namespaces()) == ([], [("memories", "u11")])
