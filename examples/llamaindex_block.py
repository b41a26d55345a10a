"""Long-term memory as a block of the stock `Memory`. The chat model is scripted: put your own in its place."""

from tempfile import TemporaryDirectory

from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.memory import Memory

from wdma_adapters.llamaindex import WdmaMemoryBlock
from wdma_adapters.llamaindex.scripted import ScriptedLLM
from wdma_core import MemoryStore

llm = ScriptedLLM()

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    block = WdmaMemoryBlock(store=store, user="ana")
    for text in ["My cat is called Miso.", "What is my cat called?"]:
        memory = Memory.from_defaults(memory_blocks=[block], insert_method="user")  # a new chat
        SimpleChatEngine.from_defaults(llm=llm, memory=memory).chat(text)

print("The model was last sent:", llm.prompts[-1][-1].content, sep="\n")
