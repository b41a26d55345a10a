"""The `chat_memory` of a `WdmaMemory`."""

import warnings
from collections.abc import Callable, Sequence

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import ensure_config

from wdma_adapters.history import History
from wdma_adapters.langchain.convert import from_history, to_history
from wdma_adapters.messages import Message, is_typed, last_answer
from wdma_core import Memory, Receipt

_STORED = "Stored."


class StoredChatHistory(BaseChatMessageHistory):
    """A chat kept in the store. Adding to it makes long-term memories only under `RunnableWithMessageHistory`."""

    def __init__(self, history: History, learn: Callable[[list[Message], Memory | None], list[Receipt]]) -> None:
        self.history = history
        self._learn = learn
        self._is_live = False
        self._turn: Memory | None = None

    @property
    def messages(self) -> list[BaseMessage]:
        """Every message of the chat, untrimmed."""
        self._is_live |= ensure_config().get("configurable", {}).get("message_history") is self
        self._turn = (self._turn or self.history.begin()) if self._is_live else None
        return from_history(self.history.read())

    @messages.setter
    def messages(self, messages: list[BaseMessage]) -> None:
        self.history.replace(to_history(messages))

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        """Append to the chat."""
        earlier = last_answer(self.history.read()) if self._is_live else []
        turn, self._turn = self._turn, None
        entries = self.history.append(to_history(messages), through=turn)
        receipts = self._learn([*earlier, *entries], turn)[len(earlier) :] if self._is_live else []
        if any(
            receipt.reason == _STORED for receipt, entry in zip(receipts[:1], entries, strict=False) if is_typed(entry)
        ):
            warnings.warn(
                "WDMA has learned from this turn, but RunnableWithMessageHistory gives it no way to recall. "
                "Wrap the chain or its model in with_memory(...).",
                stacklevel=2,
            )

    def clear(self) -> None:
        """Empty the chat."""
        self.history.replace([])
