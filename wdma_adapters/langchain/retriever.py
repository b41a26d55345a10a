"""The memory as a LangChain retriever."""

import asyncio
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from pydantic import Field

from wdma_adapters.binding import Binding
from wdma_adapters.langchain.identity import current_timezone, current_user
from wdma_adapters.retrieval import retrieve


class WdmaRetriever(Binding, BaseRetriever):
    """Returns the memories that pass the gate, best first. `metadata["wdma"]` holds the gate's verdict on each.

    `invoke` also takes `k`, and the `where`, `since`, `until` and `as_of` of `recall`.
    """

    user: str | None = None
    """Whose memory it is. Without it, each call's `configurable` must hold a `user_id`."""
    k: int | None = Field(default=None, gt=0)
    """The most documents to return. Without it, the token budget alone decides."""

    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        """Retrieve for the user of this call. The base class does not pass its config on."""
        return super().invoke(input, config, **self._caller(config), **kwargs)

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        """Async twin of `invoke`."""
        return await super().ainvoke(input, config, **self._caller(config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return self._documents(query, **kwargs)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._documents, query, **kwargs)

    def _caller(self, config: RunnableConfig | None) -> dict[str, Any]:
        settings = (config or {}).get("configurable")
        return {"user": current_user(self.user, settings), "timezone": current_timezone(settings)}

    def _documents(self, query: str, *, user: str | None = None, k: int | None = None, **kwargs: Any) -> list[Document]:
        kwargs.pop("verbose", None)
        passages = retrieve(self, current_user(user or self.user), query, self.k if k is None else k, **kwargs)
        return [Document(id=passage.id, page_content=passage.text, metadata=passage.metadata) for passage in passages]
