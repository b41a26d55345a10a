from importlib.util import find_spec

import pytest
from blockbuster import blockbuster_ctx

from wdma_adapters.langchain import WdmaRetriever
from wdma_core import InvalidInputError

needs_llamaindex = pytest.mark.skipif(not find_spec("llama_index"), reason="LlamaIndex is not installed")


@pytest.fixture
def moved(memory):
    memory.remember("I live in Berlin.")
    return memory.remember("I moved to Lisbon.", metadata={"topic": "home"}).id


def test_langchain_gets_only_what_passes_the_gate_with_its_verdict(store, user, memory, moved):
    [document] = WdmaRetriever(store=store, user=user).invoke("Where do I live?")
    assert (document.id, document.page_content, document.metadata["topic"]) == (moved, "I moved to Lisbon.", "home")
    assert document.metadata["wdma"]["decision"] == "allow"
    assert memory.explain(document.metadata["wdma"]["trace_id"])


async def test_langchain_takes_the_user_of_each_call_without_blocking(store, user, moved):
    shared = WdmaRetriever(store=store)
    configs = [{"configurable": {"user_id": each}} for each in (user, f"{user}2")]
    with blockbuster_ctx(["wdma_core"]):
        found = await shared.abatch(["Where do I live?"] * 2, configs)
    assert [len(documents) for documents in found] == [1, 0]
    with pytest.raises(InvalidInputError, match="no user"):
        shared.invoke("Where do I live?")


def test_langchain_passes_filters_on(store, user, moved):
    assert WdmaRetriever(store=store, user=user).invoke("Where do I live?", where={"topic": "work"}) == []


def test_text_that_the_user_did_not_say_is_labelled(store, user, memory):
    memory.remember("The ferry leaves at noon.", source="tool", at="2025-03-01T00:00:00Z")
    [document] = WdmaRetriever(store=store, user=user).invoke(
        "When does the ferry leave?", as_of="2025-03-01T01:00:00Z"
    )
    assert document.page_content.startswith("[from tool, ")
    assert document.page_content.endswith("2025-03-01] The ferry leaves at noon.")


@needs_llamaindex
async def test_llamaindex_gets_gated_nodes_whose_metadata_stays_out_of_the_prompt(store, user, moved):
    from wdma_adapters import llamaindex

    retriever = llamaindex.WdmaRetriever(store=store, user=user)
    with blockbuster_ctx(["wdma_core"]):
        [node] = await retriever.aretrieve("Where do I live?")
    assert node.get_content("llm") == "I moved to Lisbon."
    assert node.metadata["topic"] == "home"
    assert [each.node_id for each in retriever.retrieve("Where do I live?")] == [moved]
