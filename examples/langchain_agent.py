"""A `create_agent` agent that remembers. The chat model is scripted: put your own in its place."""

from tempfile import TemporaryDirectory

from langchain.agents import create_agent

from wdma_adapters.langchain import WdmaMiddleware
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import MemoryStore

model = ScriptedChatModel()

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    agent = create_agent(model, middleware=[WdmaMiddleware(store)])
    for text in ["I live in Berlin.", "I moved to Lisbon.", "Where do I live?"]:
        agent.invoke({"messages": text}, context={"user_id": "ana"})  # three separate chats

print("The model was last sent:", model.prompts[-1][-1].content, sep="\n")
