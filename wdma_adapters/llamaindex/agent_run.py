"""Reading tool outcomes from the running agent, whose messages do not say which calls failed."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias

from llama_index.core.agent.react.types import ObservationReasoningStep
from llama_index.core.agent.workflow import BaseWorkflowAgent, ToolCallResult
from llama_index.core.base.llms.types import ChatMessage
from workflows import Context
from workflows.errors import WorkflowRuntimeError
from workflows.runtime.types.results import StepWorkerStateContextVar

from wdma_adapters.llamaindex.convert import spoken, with_lessons
from wdma_adapters.messages import Message, ToolStatus, error_text, tool_exchange
from wdma_adapters.turn import Turn

ToolResults: TypeAlias = Sequence[ToolCallResult] | None
"""The tool calls of the running agent so far, or None when no agent is the caller."""

_HANDOFF = "handoff"
_MESSAGES, _REASONING = "scratchpad", "current_reasoning"  # where agents keep the steps of a turn


async def running_tool_results(is_ours: Callable[[Any], bool]) -> ToolResults:
    """Return the calling agent's tool results, if `is_ours` holds for that agent's memory."""
    try:
        state = Context.get_step_context().store
    except WorkflowRuntimeError:
        return None
    if not is_ours(await state.get("memory", default=None)):
        return None
    return list(await state.get("current_tool_calls", default=[]))


def running_tools() -> list[str] | None:
    """Return the names of the tools of the running agent, or of all in its workflow. A tool retriever hides them."""
    # LlamaIndex has no public way from a step to its workflow.
    workflow = getattr(getattr(Context.get_step_context(), "_face", None), "_workflow", None)
    agents = list(getattr(workflow, "agents", {"": workflow}).values())
    if not all(isinstance(agent, BaseWorkflowAgent) and agent.tool_retriever is None for agent in agents):
        return None
    return [tool.metadata.get_name() for agent in agents for tool in agent.tools or ()]


async def add_to_last_result(text_for: Callable[[Sequence[ChatMessage]], Awaitable[str]]) -> None:
    """Put text behind the result that the running agent has yet to send. `text_for` is given its turn's messages."""
    state = Context.get_step_context().store
    if (steps := await state.get(_MESSAGES, default=[])) and steps[-1].role != "assistant":
        if text := await text_for(steps):
            await state.set(_MESSAGES, [*steps[:-1], with_lessons(steps[-1], text)])
    elif (steps := await state.get(_REASONING, default=[])) and isinstance(steps[-1], ObservationReasoningStep):
        messages = [ChatMessage(role="tool", content=step.get_content()) for step in steps]
        if text := await text_for(messages):
            observed = steps[-1].model_copy(update={"observation": f"{steps[-1].observation}\n{text}"})
            await state.set(_REASONING, [*steps[:-1], observed])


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
        self.lessons: list[str] = []
        """The texts that were put behind tool results, which the chat history must not keep."""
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
