"""Reading tool outcomes from the running agent, whose messages do not say which calls failed."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llama_index.core.agent.workflow import ToolCallResult
from workflows import Context
from workflows.errors import WorkflowRuntimeError
from workflows.runtime.types.results import StepWorkerStateContextVar

from wdma_adapters.llamaindex.convert import spoken
from wdma_adapters.messages import Message, ToolStatus, error_text, tool_exchange
from wdma_adapters.turn import Turn

ToolResults: TypeAlias = Sequence[ToolCallResult] | None
"""The tool calls of the running agent so far, or None when no agent is the caller."""

_HANDOFF = "handoff"


async def running_tool_results(is_ours: Callable[[Any], bool]) -> ToolResults:
    """Return the calling agent's tool results, if `is_ours` holds for that agent's memory."""
    try:
        state = Context.get_step_context().store
    except WorkflowRuntimeError:
        return None
    if not is_ours(await state.get("memory", default=None)):
        return None
    return list(await state.get("current_tool_calls", default=[]))


def memory_passed_to_run() -> object:
    """Return the `memory=` of the run that is starting. An agent ignores it when its Context has one already."""
    step = StepWorkerStateContextVar.get(None)
    return getattr(step.event, "memory", None) if step else None


class AgentTurn:
    """Feeds a turn from the chat's messages and the agent's tool results. `record` blocks."""

    def __init__(self, turn: Turn, results: ToolResults = None) -> None:
        self.turn = turn
        # A run that failed leaves its results in a Context that is used again.
        self._inherited = len(results or ())
        self._recorded = 0
        self._watched = False

    def record(self, replies: Sequence[Message], results: ToolResults) -> None:
        """Record all that has followed the user's message."""
        messages: list[Message] = []
        self._watched |= results is not None
        for position, result in enumerate((results or [])[self._inherited + self._recorded :], self._recorded):
            self._recorded += 1
            if result.tool_name != _HANDOFF:
                key = f"{self.turn.key}:tool:{position}"
                messages += tool_exchange(key, result.tool_name, result.tool_kwargs, *_outcome(result))
        names = {call["id"]: call["function"]["name"] for reply in replies for call in reply.get("tool_calls", ())}
        for position, reply in enumerate(replies):
            message: Message = {
                key: reply[key] for key in ("role", "content", "tool_calls", "tool_call_id") if key in reply
            }
            message["id"] = f"{self.turn.key}:{position}"
            if reply["role"] == "tool" and not self._watched:
                messages.append({**message, "name": names.get(reply.get("tool_call_id"), "tool")})
            elif reply["role"] == "assistant" and not (self._watched and "tool_calls" in reply):
                messages.append(spoken(message))
        self.turn.record(messages)


def _outcome(result: ToolCallResult) -> tuple[str, ToolStatus]:
    output = result.tool_output
    if output.exception is not None:
        return error_text(output.exception), "error"
    # A function's own ToolOutput or MCP result is wrapped in one that claims success.
    flags = (getattr(output.raw_output, name, None) for name in ("is_error", "isError"))
    return output.content, "error" if output.is_error or any(flag is True for flag in flags) else "success"
