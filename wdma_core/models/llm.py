"""The optional LLM, which only upkeep asks. `kernel/llm_calls.py` keeps its budget."""

import contextvars
import logging
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from wdma_core.errors import InvalidInputError
from wdma_core.process.deadlines import within

logger = logging.getLogger(__name__)

_MOST_USERS = 4096


class Llm:
    """A LangChain model, a LlamaIndex model, or a function from a prompt to text."""

    def __init__(self, model: Any, seconds: float) -> None:
        self._seconds = seconds
        self._complete = _completion(model)

    def ask(self, prompt: str) -> str | None:
        """Return the answer, or None if the model fails."""
        try:
            # The frameworks find a run's streams, callbacks and traces in its context, so the call gets an empty one.
            answer = contextvars.Context().run(within, self._seconds, lambda: self._complete(prompt))
        except Exception as error:  # noqa: BLE001 - the caller's model may raise anything
            logger.warning("The LLM failed (%s), which changes nothing.", type(error).__name__)
            return None
        if not isinstance(answer, str):
            logger.warning("The LLM gave a %s in place of text, which changes nothing.", type(answer).__name__)
            return None
        return answer.strip()


class UsersLlms:
    """The model that was last named for each of the latest users. It needs no lock, which a fork could strand."""

    def __init__(self) -> None:
        self._models: OrderedDict[str, Llm] = OrderedDict()

    def get(self, digest: str) -> Llm | None:
        """Return a user's model, if one was named."""
        return self._models.get(digest)

    def put(self, digest: str, llm: Llm) -> None:
        """Name a user's model."""
        self._models[digest] = llm
        self._models.move_to_end(digest)
        if len(self._models) > _MOST_USERS:
            self._models.popitem(last=False)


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
