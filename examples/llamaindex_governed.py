"""The gate after a retriever that you already have. Pass it to a query engine as `node_postprocessors=[gate]`."""

from tempfile import TemporaryDirectory

from llama_index.core.schema import NodeWithScore, TextNode

from wdma_adapters.llamaindex import HygienePostprocessor
from wdma_core import MemoryStore

nodes = [
    NodeWithScore(
        node=TextNode(
            text=f"The refund window is {days} days.", metadata={"file_name": "policy.md", "version": version}
        )
    )
    for days, version in [(14, 1), (30, 2)]
]

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    gate = HygienePostprocessor(store=store, corpus="support")
    print([node.text for node in gate.postprocess_nodes(nodes, query_str="How long do I have to return it?")])
