"""A custom `StateGraph` that remembers. The chat model is scripted: put your own in its place."""

from tempfile import TemporaryDirectory

from langgraph.graph import START, MessagesState, StateGraph

from wdma_adapters.langchain import with_memory
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import MemoryStore

scripted = ScriptedChatModel()

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    model = with_memory(scripted, store, user="ana")
    graph = StateGraph(MessagesState).add_node("talk", lambda state: {"messages": model.invoke(state["messages"])})
    agent = graph.add_edge(START, "talk").compile()
    for text in ["I live in Berlin.", "I moved to Lisbon.", "Where do I live?"]:
        agent.invoke({"messages": text})  # three separate chats

print("The model was last sent:", scripted.prompts[-1][-1].content, sep="\n")
