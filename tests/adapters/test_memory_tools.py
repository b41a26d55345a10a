from importlib import import_module

import pytest

from tests.adapters.ways import way

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(params=[("langchain", "middleware"), ("langchain", "executor"), ("llamaindex", "function_agent")])
def call(request, store, user):
    """Have a real agent call one of the tools, and return what the tool told the model."""
    package, name = request.param
    way(name, store)  # skips when the framework is missing
    agent = way(name, store, import_module(f"wdma_adapters.{package}").memory_tools(store, user))
    return lambda tool, asking="Go ahead.", **arguments: agent.ask(user, asking, [(tool, arguments)]).prompts[-1][-1]


def test_a_note_has_the_assistants_trust_and_does_not_displace_the_user(call, memory):
    home = memory.remember("I live in Lisbon.").id
    assert call("remember_fact", text="The user lives in Oslo.") == "Saved."
    assert [item.source for item in memory.list() if "Oslo" in item.text] == ["assistant"]
    assert memory.get(home).status == "current"


def test_recall_returns_gated_text_that_is_not_stored_again(call, memory):
    memory.remember_many([{"text": "I live in Berlin."}, {"text": "I moved to Lisbon."}])
    found = call("recall_memories", query="Where do I live?")
    assert "Lisbon" in found
    assert "Berlin" not in found
    assert [item.text for item in memory.list() if "Lisbon" in item.text] == ["I moved to Lisbon."]


def test_forget_deletes_only_what_is_quoted_exactly(call, memory):
    memory.remember_many([{"text": "I am allergic to nuts."}, {"text": "I am allergic to latex."}])
    assert call("forget_memory", text="what I am allergic to").startswith("Nothing was deleted. Quote one")
    assert call("forget_memory", text="I am allergic to nuts") == "Deleted."
    assert [item.text for item in memory.list() if "allergic" in item.text] == ["I am allergic to latex."]


def test_the_model_cannot_name_another_user(call, store, user):
    store.memory(user=f"{user}2").remember("My door code is 4417.")
    assert "4417" not in call("recall_memories", query="my door code", user=f"{user}2", user_id=f"{user}2")


def test_langchain_tools_without_a_user_take_the_runs(store, user, memory):
    way("middleware", store)
    tools = import_module("wdma_adapters.langchain").memory_tools(store)
    way("middleware", store, tools).ask(user, "Go ahead.", [("remember_fact", {"text": "The user likes figs."})])
    assert "The user likes figs." in [item.text for item in memory.list()]


def test_the_request_to_forget_does_not_keep_what_it_names(call, memory):
    memory.remember("My cat is called Miso.")
    assert call("forget_memory", "Please forget about Miso, my cat.", text="My cat is called Miso.") == "Deleted."
    assert "Miso" not in str(memory.list())


def test_a_topic_is_listed_first_and_then_its_sentences_go_alone(call, memory):
    memory.remember_many([{"text": "im sam, shoe size 44. i lost my job last month"}, {"text": "still unemployed"}])
    offered = call("forget_memory", text="my job").splitlines()[1:]
    assert offered == ['"i lost my job last month"', '"still unemployed"']
    assert call("forget_memory", text="\n".join(offered)) == "Deleted."
    assert [each.text for each in memory.list() if each.text != "Go ahead."] == ["im sam, shoe size 44."]


def test_one_sentence_is_corrected_and_the_rest_stays(call, memory):
    memory.remember("I am allergic to latex. My locker is 212.")
    assert call("remember_fact", text="The user's locker is 340.", corrects="My locker is 212.") == "Saved."
    recalled = memory.recall("What is my locker, and what am I allergic to?").text
    assert ["latex" in recalled, "340" in recalled, "212" in recalled] == [True, True, False]
