"""What a chat's model was sent is sent again unchanged, and where it cannot be, the request stays valid."""

from itertools import pairwise, product

import pytest

from tests.adapters.claude import Claude, llamaindex_model
from tests.adapters.ways import chats

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

FACTS = ["My cat is called Miso.", "I live in Berlin.", "I play the cello."]
QUESTIONS = ["What is my cat called?", "Where do I live?", "Which instrument do I play?"]
THINKING = ["middleware", "stateless", "graph", "lcel", "history", "function_agent", "passed_history", "block"]


@pytest.fixture
def ids(memory):
    return [memory.remember(fact).id for fact in FACTS]


@pytest.fixture
def claude():
    with Claude() as server:
        yield server
        server.shutdown()


def model_for(way, server, **options):
    settings = {"model": "claude-opus-4-5", "base_url": server.url, "api_key": "none", "max_retries": 0} | options
    if way in ("function_agent", "passed_history", "block"):
        return llamaindex_model(server)
    return pytest.importorskip("langchain_anthropic").ChatAnthropic(**settings)


def weather() -> str:
    """Look up the weather."""
    return "Sleet."


def alternates(prompt):
    roles = [role for role, _ in prompt if role != "system"]
    return roles == [("user", "assistant")[n % 2] for n in range(len(roles))]


@pytest.mark.parametrize("way", chats.ALL)
def test_each_prompt_extends_the_last_and_adds_only_what_is_new(way, store, user, ids):
    chat = chats.Chat(way, store, user)
    recalled = [chat.say(text, "Let me see.") for text in [*QUESTIONS, "I keep bees.", QUESTIONS[0], "Do I keep bees?"]]
    assert [fact in text for fact, text in zip(FACTS, recalled, strict=False)] == [True] * 3
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(chat.prompts))
    assert [str(chat.prompts[-1]).count(fact) for fact in [*FACTS, "I keep bees."]] == [1] * 4
    assert alternates(chat.prompts[-1])


@pytest.mark.parametrize("way", chats.ALL)
def test_a_chat_is_told_once_that_what_it_was_shown_has_changed(way, store, user, memory, ids):
    chat = chats.Chat(way, store, user).talk(QUESTIONS[1])
    memory.remember("I moved to Lisbon.")
    old, new = (line for line in chat.say("Tell me a joke.").splitlines() if "user:" in line)
    assert (old[:5], old.endswith("I live in Berlin."), new) == ("[past", True, "user: I moved to Lisbon.")
    assert "Berlin" not in chat.say("So where do I live?")


def test_a_chat_is_told_of_a_fact_that_lapsed_and_of_one_sentence_that_changed(timed, ana, clock):
    ana.remember("My parking permit is number 5512.", expires="2025-07-02")
    ana.remember("I live in Berlin. My sister is called Ines.")
    chat = chats.Chat("lcel", timed, "ana", timezone="UTC").talk(
        "What is my parking permit number?", "OK.", QUESTIONS[1]
    )
    clock.move(days=3)
    ana.remember("I moved to Lisbon.")
    past = [
        line.partition("user: ")[2] for line in chat.say("Tell me a joke.").splitlines() if line.startswith("[past")
    ]
    assert past == ["My parking permit is number 5512.", "I live in Berlin."]


@pytest.mark.parametrize(
    ("removal", "way"), [*product(["forget"], chats.ALL), *product(["revoke", "asked", "erase", "consent"], chats.BOTH)]
)
def test_what_is_withdrawn_is_not_sent_again(way, store, user, memory, ids, removal):
    chat = chats.Chat(way, store, user).talk(QUESTIONS[0], "A fine name.", QUESTIONS[1])
    assert "Miso" in str(chat.prompts[-1])
    {
        "forget": lambda: memory.forget(ids[0]),
        "revoke": lambda: memory.revoke(ids[0]),
        "asked": lambda: memory.remember("Please forget what my cat is called."),
        "erase": memory.erase,
        "consent": lambda: memory.consent(False),
    }[removal]()
    chat.say("Thanks.")
    assert "Miso" not in str(chat.prompts[-1])
    assert alternates(chat.prompts[-1])


@pytest.mark.parametrize("way", ["executor", "function_agent", "context_engine"])
@pytest.mark.parametrize("gone", ["quince", "Halloumi"])
def test_roles_alternate_after_a_message_of_the_chat_is_forgotten(way, store, user, memory, gone):
    chat = chats.Chat(way, store, user).talk(
        "My safe word is quince.", "Noted.", "Suggest a cheese.", "Halloumi grills well."
    )
    memory.forget(next(each.id for each in memory.list() if gone in each.text))
    chat.say("Thanks.")
    assert gone not in str(chat.prompts[-1])
    assert alternates(chat.prompts[-1])


def test_the_stand_in_refuses_a_changed_prefix(claude):
    model = model_for("lcel", claude)
    answer = model.invoke("Context. Hello.")
    with pytest.raises(Exception, match="different conversation"):
        model.invoke([("human", "Hello."), answer, ("human", "Again.")])


@pytest.mark.parametrize("way", THINKING)
def test_claude_takes_every_turn_with_its_thinking_and_goes_on_after_erasure(way, store, user, memory, ids, claude):
    chat = chats.Chat(way, store, user, [weather] * (way in chats.WITH_TOOLS))
    for text in [f"{QUESTIONS[0]} And look up the weather." if chat.tools else QUESTIONS[0], *QUESTIONS[1:]]:
        chat.say(text, model=model_for(way, claude))
        assert chat.answer == "Very well."
    assert claude.thinking_sent() == 2 + len(chat.tools)
    assert all(fact in str(claude.requests[-1]) for fact in FACTS)
    memory.forget(ids[1])
    chat.say("Thanks.", model=model_for(way, claude))
    assert ("Berlin" in str(claude.requests[-1]), claude.thinking_sent()) == (False, 1 + len(chat.tools))
    chat.say("Goodbye.", model=model_for(way, claude))
    assert claude.thinking_sent() == 2 + len(chat.tools)


@pytest.mark.parametrize("way", ["middleware", "graph"])
def test_claude_takes_streamed_turns(way, store, user, ids, claude):
    chat = chats.Chat(way, store, user)
    for text in QUESTIONS:
        chat.say(text, model=model_for(way, claude, streaming=True))
    assert (claude.requests[-1]["stream"], claude.thinking_sent()) == (True, 2)


def test_claude_takes_a_trimmed_chat_and_one_with_a_redacted_secret(store, user, ids, claude):
    chat = chats.Chat("function_agent", store, user, token_limit=260)
    for text in ["My password is Tr0ub4dor&3.", *QUESTIONS, *QUESTIONS]:
        chat.say(text, model=model_for(chat.way, claude))
    assert len(claude.requests[-1]["messages"]) < 13


@pytest.mark.parametrize("way", ["middleware", "function_agent"])
def test_claude_takes_a_turn_in_which_a_tool_forgets_its_context(way, store, user, memory, ids, claude):
    def forget_the_cat() -> str:
        """Forget."""
        return str(memory.forget(ids[0]))

    chat = chats.Chat(way, store, user, [forget_the_cat])
    for text in [f"{QUESTIONS[0]} Do look up how to drop that.", "Thanks."]:
        chat.say(text, model=model_for(way, claude))
    assert ["Miso" in str(request) for request in claude.requests[::2]] == [True, False]


def test_claude_takes_a_turn_resumed_elsewhere_after_memory_changed(store, user, memory, ids, claude):
    types = pytest.importorskip("langgraph.types")

    def sign() -> str:
        """Sign."""
        return types.interrupt("Sign?")

    chat = chats.Chat("middleware", store, user, [sign])
    chat.say(f"{QUESTIONS[1]} Please look up my lease.", model=model_for(chat.way, claude))
    memory.remember("I moved to Lisbon.")
    agent = chat._agent(model_for(chat.way, claude), checkpointer=chat.kept)
    agent.invoke(types.Command(resume="Signed."), {"thread_id": chat.session})
    assert (claude.thinking_sent(), claude.requests[1]["messages"][0]) == (1, claude.requests[0]["messages"][0])
    assert "Berlin" not in repr(list(chat.kept.list(None)))


def test_claude_takes_a_thread_that_other_middleware_trims(store, user, ids, claude):
    middleware = pytest.importorskip("langchain.agents.middleware")
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    from wdma_adapters.langchain import WdmaMiddleware

    trim = middleware.wrap_model_call(lambda request, call: call(request.override(messages=request.messages[-3:])))
    agent = create_agent(
        model_for("lcel", claude), middleware=[trim, WdmaMiddleware(store, user)], checkpointer=InMemorySaver()
    )
    for text in [*QUESTIONS, QUESTIONS[0]]:
        agent.invoke({"messages": text}, {"thread_id": "t"})
    assert "Miso" in str(claude.requests[-1]["messages"][-1])


@pytest.mark.parametrize("way", ["middleware", "function_agent"])
def test_a_long_turn_hands_memory_each_step_once(way, store, user, monkeypatch):
    from wdma_core import Memory

    handed, remember = [], Memory.remember_messages
    monkeypatch.setattr(Memory, "remember_messages", lambda *a, **k: handed.append(len(a[1])) or remember(*a, **k))
    chats.Chat(way, store, user, [weather]).say("Keep checking.", *[[("weather", {})]] * 12, "Still sleet.")
    assert max(handed) <= 3


def test_what_was_kept_for_a_chat_goes_once_it_has_been_idle(timed, ana, clock):
    ana.remember(FACTS[0])
    chat = chats.Chat("executor", timed, "ana").talk(QUESTIONS[0])
    clock.move(days=20)
    chat.say("Thanks.")
    for days, is_kept in [(20, True), (11, False)]:
        clock.move(days=days)
        timed.maintain()
        assert ("Miso" in str(dict(ana.chat(chat.session).shown()))) is is_kept


@pytest.mark.parametrize("way", ["executor", "function_agent"])
def test_an_image_whose_signed_link_was_redacted_is_not_sent_broken(way, store, user):
    url = "https://files.example.com/cat.png?X-Amz-Credential=AKIAIOSFODNN7EXAMPLE&X-Amz-Signature=" + "9f3b" * 16
    chat = chats.Chat(way, store, user)
    if way == "executor":
        from langchain_core.messages import HumanMessage

        message = HumanMessage([{"type": "text", "text": "See?"}, {"type": "image_url", "image_url": {"url": url}}])
        (writer := chat._legacy()).chat_memory.add_message(message)
        own, other = (each.chat_memory.messages for each in (writer, chat._legacy()))
    else:
        from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock

        (writer := chat._memory()).put(ChatMessage(blocks=[TextBlock(text="See?"), ImageBlock(url=url)]))
        own, other = (each.get_all() for each in (writer, chat._memory()))
    assert url in repr(own)
    assert ("See?" in repr(other), "An attachment stood here" in repr(other), "https" in repr(other)) == (
        True,
        True,
        False,
    )
