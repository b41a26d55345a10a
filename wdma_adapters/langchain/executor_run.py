"""Watching the tools of a legacy chain, which tells its memory nothing about them."""

import asyncio
from contextvars import ContextVar
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.tracers.context import register_configure_hook

from wdma_adapters.langchain.convert import text_of
from wdma_adapters.messages import Message, ToolStatus, as_text, error_text, tool_exchange
from wdma_adapters.turn import Turn

# AgentExecutor reports these two events as calls of tools of its own.
_UNKNOWN_TOOL, _UNPARSED_REPLY = "invalid_tool", "_Exception"


@cache
def _next_run() -> "ContextVar[BaseCallbackHandler | None]":
    variable: ContextVar[BaseCallbackHandler | None] = ContextVar("wdma_next_run", default=None)
    register_configure_hook(variable, inheritable=True)
    return variable


class ExecutorRun(BaseCallbackHandler):
    """Collects the tool calls of the one chain run that was given `loaded` as its memory variable."""

    run_inline = True

    def __init__(self, turn: Turn, loaded: object) -> None:
        self.turn = turn
        self.loaded = loaded
        self.tool_messages: list[Message] = []
        self._root: UUID | None = None
        self._started: dict[UUID, tuple[str, Any]] = {}

    def drop_text(self) -> None:
        """Let go of what was recalled. The chain has its own copy by now, or is about to take it."""
        self.turn.drop_text()
        self.loaded = None if self._root else self.loaded

    def attach(self) -> None:
        """Join the callbacks of the next chain that starts in this context."""
        _next_run().set(self)

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **kwargs: Any) -> None:
        """Leave the context at once, so that nothing stays behind however the run ends."""
        if _next_run().get() is self:
            _next_run().set(None)
            if isinstance(inputs, dict) and any(value is self.loaded for value in inputs.values()):
                self._root = run_id

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, parent_run_id: UUID | None = None, **kw: Any
    ) -> None:
        """Note the call, as its end and error events carry neither name nor arguments."""
        if self._root is not None and parent_run_id == self._root and serialized["name"] != _UNPARSED_REPLY:
            arguments = kw.get("inputs")
            self._started[run_id] = serialized["name"], {"input": input_str} if arguments is None else arguments

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        """Keep the result."""
        text = text_of(output) if isinstance(output, BaseMessage) else as_text(output)
        self._finish(run_id, text, output.status if isinstance(output, ToolMessage) else "success")

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        """Keep the failure. A cancelled or interrupted call is none."""
        interrupted = any(kind.__name__ == "GraphBubbleUp" for kind in type(error).__mro__)
        if isinstance(error, Exception) and not interrupted:
            self._finish(run_id, error_text(error), "error")

    async def on_chain_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        """Store a run that will never reach `save_context`. LangChain awaits this in sync runs too."""
        if run_id == self._root and isinstance(error, Exception):
            await asyncio.to_thread(self.turn.record_failure, self.tool_messages)

    def _finish(self, run_id: UUID, text: str, status: ToolStatus) -> None:
        if run_id not in self._started:
            return
        name, arguments = self._started.pop(run_id)
        if name == _UNKNOWN_TOOL:
            name, arguments, status = arguments.get("requested_tool_name", name), {}, "error"
        self.tool_messages += tool_exchange(run_id.hex, name, arguments, text, status)
