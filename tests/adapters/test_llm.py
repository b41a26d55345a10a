"""`llm=` on the adapters. The cassettes show it with each framework's real client."""

import json

import pytest

from tests.adapters.ways import way
from tests.advice.scripts import BEES, Model

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def test_each_adapter_has_its_llm_read_the_users_words_after_the_turn(timed):
    models = {name: Model() for name in ("middleware", "chain", "block")}
    for name, model in models.items():
        way(name, timed, llm=model).ask(name, f"I keep bees, hens, goats and a {name}.", "Nice.")
    assert [model.prompts for model in models.values()] == [[]] * 3
    timed.maintain()
    assert [model.sent for model in models.values()] == [[f"I keep bees, hens, goats and a {name}."] for name in models]


def test_a_wrapped_chat_model_can_be_its_own_llm(timed):
    from wdma_adapters.langchain import with_memory
    from wdma_adapters.langchain.scripted import ScriptedChatModel

    model = ScriptedChatModel(replies=["Nice.", '{"facts": []}'])
    with_memory(model, timed, "ana", llm=model).invoke(BEES)
    done = timed.maintain().done
    assert (done["llm_calls"], "llm_nonsense" in done, len(timed.memory("ana").list(source="user"))) == (1, False, 1)


async def test_llamaindex_calls_the_llm_of_the_constructor_and_never_that_of_from_defaults(timed):
    workflow = pytest.importorskip("llama_index.core.workflow")
    from llama_index.core.agent.workflow import FunctionAgent

    from wdma_adapters.llamaindex import WdmaMemory
    from wdma_adapters.llamaindex.scripted import ScriptedLLM

    agent = FunctionAgent(llm=ScriptedLLM())
    context, sizing, reading = workflow.Context(agent), ScriptedLLM(), Model()
    await agent.run(BEES, memory=WdmaMemory.from_defaults(timed, "ana", llm=sizing))
    await agent.run(BEES, memory=WdmaMemory(store=timed, user="ben", llm=reading), ctx=context)
    assert "Model" not in json.dumps(context.to_dict())
    timed.maintain()
    assert (timed.stats().llm_calls, reading.sent) == (1, [BEES])


def test_a_call_made_during_a_run_reaches_none_of_its_streams_or_callbacks(timed):
    pytest.importorskip("langgraph")
    from langchain.agents import create_agent
    from langchain_core.callbacks import BaseCallbackHandler

    from wdma_adapters.langchain import WdmaMiddleware
    from wdma_adapters.langchain.scripted import ScriptedChatModel

    class Counting(BaseCallbackHandler):
        calls = 0

        def on_chat_model_start(self, *_, **__):
            self.calls += 1

    def tidy() -> str:
        """Run upkeep."""
        return f"Made {timed.maintain().done['llm_calls']} call."

    memory = WdmaMiddleware(timed, "ana", llm=ScriptedChatModel(replies=["Private words."]))
    agent = create_agent(ScriptedChatModel(replies=[[("tidy", {})], "Done."]), [tidy], middleware=[memory])
    stream = agent.stream({"messages": BEES}, {"callbacks": [counting := Counting()]}, stream_mode="messages")
    assert ("".join(message.text for message, _ in stream), counting.calls) == ("Made 1 call.Done.", 2)
