"""A LangGraph store whose searches pass the gate. Pass it to a graph or an agent as `store=`."""

from tempfile import TemporaryDirectory

from wdma_adapters.langchain import WdmaStore
from wdma_core import MemoryStore

with TemporaryDirectory() as folder, MemoryStore.open(folder) as opened:
    store = WdmaStore(opened)
    store.put(("memories", "ana"), "1", {"text": "I live in Berlin."})
    store.put(("memories", "ana"), "2", {"text": "I moved to Lisbon."})
    print([item.value for item in store.search(("memories", "ana"), query="Where do I live?")])
