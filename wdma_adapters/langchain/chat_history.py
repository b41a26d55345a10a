"""The `chat_memory` of a `WdmaMemory`."""

from collections.abc import Sequence

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import BaseMessage

from wdma_adapters.history import History
from wdma_adapters.langchain.convert import from_history, to_history


class StoredChatHistory(BaseChatMessageHistory):
    """A chat kept in the store. Adding to it makes no long-term memory."""

    def __init__(self, history: History) -> None:
        self.history = history

    @property
    def messages(self) -> list[BaseMessage]:
        """Every message of the chat, untrimmed."""
        return from_history(self.history.read())

    @messages.setter
    def messages(self, messages: list[BaseMessage]) -> None:
        self.history.replace(to_history(messages))

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        """Append to the chat."""
        self.history.append(to_history(messages))

    def clear(self) -> None:
        """Empty the chat."""
        self.history.replace([])
