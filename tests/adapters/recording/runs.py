"""The agent runs that are recorded and replayed."""

from datetime import UTC, datetime
from pathlib import Path

import vcr
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai_like import OpenAILike

from wdma_adapters.langchain import WdmaMiddleware
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_adapters.llamaindex import WdmaMemory
from wdma_adapters.llamaindex.scripted import ScriptedLLM
from wdma_core import MemoryStore, Policy

CASSETTES = Path(__file__).parent.parent / "cassettes"
QUESTION = "Get the weather for the city where I live."
MODEL = {"model": "smollm2", "api_key": "unused", "temperature": 0, "max_tokens": 60, "max_retries": 0, "timeout": 900}
READER = MODEL | {"max_tokens": 120}
TOLD, ASKED_LATER = ["My sister Ines came by.", "She lives in Porto now."], "Where does Ines live?"


def get_weather(city: str) -> str:
    """Get a city's weather."""
    return f"Sunny and 24 degrees in {city}."


def open_store(folder):
    """The clock is fixed, since the prompt holds dates and requests are matched on their body."""
    policy = Policy(upkeep={"background": False}, timeouts={"llm": MODEL["timeout"]})
    store = MemoryStore.open(folder, clock=lambda: datetime(2025, 6, 2, tzinfo=UTC), policy=policy)
    memory = store.memory(user="ana")
    memory.remember("I live in Berlin.", at=datetime(2025, 1, 10, tzinfo=UTC))
    memory.remember("I moved to Lisbon.", at=datetime(2025, 5, 20, tzinfo=UTC))
    return store


async def langchain(store, base_url, question=QUESTION):
    model = ChatOpenAI(base_url=base_url, **MODEL)
    agent = create_agent(model, [get_weather], middleware=[WdmaMiddleware(store, user="ana")])
    result = await agent.ainvoke({"messages": question})
    calls = [call["args"] for message in result["messages"] for call in getattr(message, "tool_calls", ())]
    return calls, result["messages"][-1].content


async def llamaindex(store, base_url, question=QUESTION):
    llm = OpenAILike(api_base=base_url, is_chat_model=True, is_function_calling_model=True, **MODEL)
    agent = FunctionAgent(llm=llm, tools=[get_weather], streaming=False)
    result = await agent.run(question, memory=WdmaMemory.from_defaults(store=store, user="ana"))
    return [call.tool_kwargs for call in result.tool_calls], result.response.content


async def langchain_reading(store, base_url):
    memory = WdmaMiddleware(store, user="ben", llm=ChatOpenAI(base_url=base_url, **READER))
    agent = create_agent(model := ScriptedChatModel(), middleware=[memory])
    for text in TOLD:
        await agent.ainvoke({"messages": text}, {"configurable": {"thread_id": "first"}})
    done = (await store.amaintain()).done
    await agent.ainvoke({"messages": ASKED_LATER})
    return done, model.prompts[-1][-1].text


async def llamaindex_reading(store, base_url):
    settings = {"store": store, "user": "ben", "llm": OpenAILike(api_base=base_url, is_chat_model=True, **READER)}
    agent = FunctionAgent(llm=(model := ScriptedLLM()))
    for text in TOLD:
        await agent.run(text, memory=WdmaMemory(session="first", **settings))
    done = (await store.amaintain()).done
    await agent.run(ASKED_LATER, memory=WdmaMemory(**settings))
    return done, model.prompts[-1][-1].content


RUNS = [langchain, llamaindex]
"""The real model is the agent's, and the city reaches it only through memory."""
READINGS = [langchain_reading, llamaindex_reading]
"""The real model is `llm=`."""


def cassette(path, record_mode):
    return vcr.use_cassette(
        str(path),
        record_mode=record_mode,
        match_on=["method", "path", "body"],
        before_record_request=only_content_type,
        before_record_response=lambda response: {**response, "headers": {"content-type": ["application/json"]}},
        decode_compressed_response=True,
    )


def only_content_type(request):
    """Keeping one header, rather than dropping the known bad ones, lets no key or cookie through."""
    request.headers = {"content-type": "application/json"}
    return request
