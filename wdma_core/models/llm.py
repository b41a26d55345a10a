"""The optional LLM, which upkeep may ask within a budget. Nothing depends on its answers."""

import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from wdma_core.errors import InvalidInputError
from wdma_core.process.deadlines import within

logger = logging.getLogger(__name__)

_HOUR = 3600


class Llm:
    """A LangChain model, a LlamaIndex model, or a function from a prompt to text."""

    def __init__(self, model: Any, calls_per_hour: int, seconds: float) -> None:
        self._seconds = seconds
        self._complete = _completion(model)
        self._calls: deque[float] = deque(maxlen=calls_per_hour)

    @property
    def has_budget(self) -> bool:
        """Whether another call is allowed now."""
        if len(self._calls) < (self._calls.maxlen or 0):
            return True
        return bool(self._calls) and time.monotonic() - self._calls[0] > _HOUR

    def ask(self, prompt: str) -> str:
        """Return the answer, or nothing if the budget is spent or the model fails."""
        if not self.has_budget:
            return ""
        self._calls.append(time.monotonic())
        try:
            answer = within(self._seconds, lambda: self._complete(prompt))
        except Exception as error:  # noqa: BLE001 - the caller's model may raise anything
            logger.warning("The LLM failed (%s), and its question stays unsettled.", type(error).__name__)
            return ""
        return answer.strip() if isinstance(answer, str) else ""


def _completion(model: Any) -> Callable[[str], object]:
    if hasattr(model, "complete"):
        return lambda prompt: model.complete(prompt).text
    if hasattr(model, "invoke"):
        return lambda prompt: _words(model.invoke(prompt))
    if callable(model):
        return lambda prompt: model(prompt)
    raise InvalidInputError(
        f"llm= cannot be a {type(model).__name__}. Pass a LangChain or LlamaIndex model, or a function of a prompt."
    )


def _words(reply: Any) -> object:
    content = getattr(reply, "content", reply)
    if isinstance(content, list):
        return "".join(block if isinstance(block, str) else block.get("text", "") for block in content)
    return content
