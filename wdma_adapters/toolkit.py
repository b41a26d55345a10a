"""What the ready-made tools do. The method docstrings are the descriptions that the model reads."""

from collections.abc import Callable

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import Message
from wdma_adapters.outage import tolerating

TOOL_NAMES = ("remember_fact", "recall_memories", "forget_memory")

_UNAVAILABLE = "Memory is unavailable right now."
_DELETED = "Deleted."
_NOTHING = "Nothing relevant is remembered."


class Toolkit:
    """Three tools that take only text, so the model has no way to name another user."""

    def __init__(self, binding: Binding, user: Callable[[], str]) -> None:
        self._binding, self._user = binding, user

    def functions(self) -> list[Callable[[str], str]]:
        """Return the tools as plain functions."""
        return [getattr(self, name) for name in TOOL_NAMES]

    def remember_fact(self, text: str) -> str:
        """Save a note for later conversations with this user. Write one complete sentence that stands by itself."""
        if not text.strip():
            return "Nothing was saved: the text is empty."
        with tolerating(self._binding.on_outage, "write"):
            receipt = open_memory(self._binding, self._user()).remember(text, source="assistant")
            return "Saved." if receipt.stored else f"Nothing was saved: {receipt.reason}"
        return _UNAVAILABLE

    def recall_memories(self, query: str) -> str:
        """Search what is remembered from earlier conversations with this user. Ask in plain words."""
        if not query.strip():
            return _NOTHING
        with tolerating(self._binding.on_outage, "recall"):
            return open_memory(self._binding, self._user()).recall(query, budget=self._binding.budget).text or _NOTHING
        return _UNAVAILABLE

    def forget_memory(self, text: str) -> str:
        """Delete one memory for good, only when the user asks for that. Quote the whole memory word for word."""
        if not text.strip():
            return "Nothing was deleted: the text is empty."
        with tolerating(self._binding.on_outage, "deletion"):
            memory = open_memory(self._binding, self._user())
            context = memory.recall(text, budget=self._binding.budget)
            # Deleting cannot be undone, so a near match is offered back to the model and never guessed at.
            quoted = [item for item in context.items if _plain(item.text) == _plain(text)]
            for item in quoted:
                memory.forget(item.id)
            if quoted:
                return _DELETED
            if context.text:
                return f"Nothing was deleted. Quote one of these exactly, without its date or label:\n{context.text}"
            return f"Nothing was deleted. {_NOTHING}"
        return _UNAVAILABLE


def tells_of_deletion(message: Message) -> bool:
    """Tell whether a message is the result of a `forget_memory` that deleted something."""
    return message.get("name") == Toolkit.forget_memory.__name__ and message["content"] == _DELETED


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip("\"'.!")
