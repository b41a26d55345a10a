"""A user's memory as a LlamaIndex retriever."""

from tempfile import TemporaryDirectory

from wdma_adapters.llamaindex import WdmaRetriever
from wdma_core import MemoryStore

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    memory = store.memory(user="ana")
    memory.remember("I work at Halden Glass.", at="2025-01-10")
    memory.remember("I work at Norlys now.", at="2025-06-02")

    for node in WdmaRetriever(store=store, user="ana").retrieve("Where do I work?"):
        print(node.text, node.metadata["wdma"]["reasons"])
