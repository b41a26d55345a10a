"""The memory as a LlamaIndex retriever."""

import asyncio

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from wdma_adapters.binding import DEFAULT_BUDGET, Binding, checked_user
from wdma_adapters.outage import OnOutage
from wdma_adapters.retrieval import Passage, retrieve
from wdma_adapters.stores import StoreLike


class WdmaRetriever(BaseRetriever):
    """Returns the memories that pass the gate, best first. `metadata["wdma"]` holds the gate's verdict on each.

    `similarity_top_k` is the most nodes to return. Without it, the token budget alone decides.
    """

    def __init__(
        self,
        store: StoreLike,
        user: str | None = None,
        *,
        similarity_top_k: int | None = None,
        agent: str | None = None,
        project: str | None = None,
        budget: int = DEFAULT_BUDGET,
        timezone: str | None = None,
        on_outage: OnOutage = "raise",
        callback_manager: CallbackManager | None = None,
    ) -> None:
        super().__init__(callback_manager=callback_manager)
        self._binding = Binding(
            store=store, agent=agent, project=project, budget=budget, timezone=timezone, on_outage=on_outage
        )
        self._user = checked_user(user, "Pass user=... to WdmaRetriever.")
        self.similarity_top_k = similarity_top_k

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        passages = retrieve(self._binding, self._user, query_bundle.query_str, self.similarity_top_k)
        return [NodeWithScore(node=_node(passage), score=passage.score) for passage in passages]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(passage: Passage) -> TextNode:
    """LlamaIndex prints metadata into the prompt, where it would bypass the gate and the budget."""
    return TextNode(
        id_=passage.id,
        text=passage.text,
        metadata=passage.metadata,
        excluded_llm_metadata_keys=list(passage.metadata),
        excluded_embed_metadata_keys=list(passage.metadata),
    )
