"""A `FunctionAgent` that remembers. The chat model is scripted: put your own in its place."""

import asyncio
from tempfile import TemporaryDirectory

from llama_index.core.agent.workflow import FunctionAgent

from wdma_adapters.llamaindex import WdmaMemory
from wdma_adapters.llamaindex.scripted import ScriptedLLM
from wdma_core import MemoryStore

llm = ScriptedLLM()
agent = FunctionAgent(llm=llm)


async def chat(store, text):
    await agent.run(text, memory=WdmaMemory.from_defaults(store=store, user="ana"))


with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    for text in ["I live in Berlin.", "I moved to Lisbon.", "Where do I live?"]:
        asyncio.run(chat(store, text))

print("The model was last sent:", llm.prompts[-1][-1].content, sep="\n")
