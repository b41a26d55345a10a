"""Memory for `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.runnables.config import ensure_config

from wdma_adapters.binding import DEFAULT_BUDGET, LearningBinding
from wdma_adapters.langchain.convert import tool_names
from wdma_adapters.langchain.following import Follower, Prompt, Run, is_typed_by_user
from wdma_adapters.messages import error_text
from wdma_adapters.outage import OnOutage
from wdma_adapters.stores import StoreLike
from wdma_core import MissingExtraError

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
    from langgraph.errors import GraphBubbleUp
    from langgraph.types import Command
except ImportError as error:
    raise MissingExtraError(
        "WdmaMiddleware needs LangChain 1.x: pip install 'langchain>=1'. On LangChain 0.3, use WdmaMemory."
    ) from error

ToolReply: TypeAlias = Any
"""A `ToolMessage`, a `Command` or a list of those. LangChain's own annotation leaves the list out."""


class WdmaMiddleware(AgentMiddleware[Any, Any]):
    """Shows the model what is remembered about the user, and learns from each turn and tool call.

    It only wraps calls. It adds no node and no state, so streams, checkpoints and step counts stay as they were.

    Args:
        store: An open store, a folder or a PostgreSQL URL.
        user: Whose memory it is. Without it, each run's context or `configurable` must hold a `user_id`.
        agent: Keeps what is written private to this agent, or to its project.
        project: The project whose agents share what they write.
        budget: The most tokens that recalled text may take.
        timezone: The user's IANA zone, by default the process's. A run's own `timezone` comes first.
        on_outage: Whether a failing database or embedder fails the turn (`raise`) or is logged (`skip`).
        llm: A model that reads the user's statements in the background, for the changes and facts in them.
    """

    def __init__(
        self,
        store: StoreLike,
        user: str | None = None,
        *,
        agent: str | None = None,
        project: str | None = None,
        budget: int = DEFAULT_BUDGET,
        timezone: str | None = None,
        on_outage: OnOutage = "raise",
        llm: Any = None,
    ) -> None:
        super().__init__()
        binding = LearningBinding(
            store=store, agent=agent, project=project, budget=budget, timezone=timezone, on_outage=on_outage, llm=llm
        )
        self._follower = Follower(binding, user, sees_tools=True)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        """Call the model with recalled text beside each of the user's messages."""
        prompt = self._prompt(request)
        response = handler(request.override(messages=prompt.messages))
        self._record_answer(request, prompt, response)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        """Async twin of `wrap_model_call`."""
        prompt = await asyncio.to_thread(self._prompt, request)
        response = await handler(request.override(messages=prompt.messages))
        await asyncio.to_thread(self._record_answer, request, prompt, response)
        return response

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolReply]) -> ToolReply:
        """Record the outcomes that may end the run. The next model call records the others."""
        self._note_run(request)
        try:
            reply = handler(request)
        except GraphBubbleUp:  # an interrupt is no failure
            raise
        except Exception as error:
            self._record_error(request, error)
            raise
        self._record_last_reply(request, reply)
        return _attributed(reply, request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolReply]]
    ) -> ToolReply:
        """Async twin of `wrap_tool_call`."""
        self._note_run(request)
        try:
            reply = await handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            await asyncio.to_thread(self._record_error, request, error)
            raise
        await asyncio.to_thread(self._record_last_reply, request, reply)
        return _attributed(reply, request)

    def _run(self) -> Run:
        return self._follower.run(ensure_config())

    def _prompt(self, request: ModelRequest[Any]) -> Prompt:
        return self._follower.before(
            self._run(), request.state["messages"], request.messages, tool_names(request.tools)
        )

    def _note_run(self, request: ToolCallRequest) -> None:
        # The reviewer's middleware applies an edit later than this, if it stands later in the list.
        edit = request.state.get("hitl_edited_tool_calls", {}).get(request.tool_call["id"], {})
        self._follower.note_run(self._run(), request.state["messages"], {**request.tool_call, **edit})

    def _record_answer(self, request: ModelRequest[Any], prompt: Prompt, response: ModelResponse[Any]) -> None:
        last = response.result[-1] if response.result else None
        is_final = (isinstance(last, AIMessage) and not last.tool_calls) or response.structured_response is not None
        self._follower.after(self._run(), prompt, request.state["messages"], response.result, is_final=is_final)

    def _record_error(self, request: ToolCallRequest, error: Exception) -> None:
        failure = ToolMessage(error_text(error), tool_call_id=request.tool_call["id"], status="error")
        self._follower.record(self._run(), [*request.state["messages"], failure], is_failure=True)

    def _record_last_reply(self, request: ToolCallRequest, reply: ToolReply) -> None:
        is_direct = bool(request.tool and request.tool.return_direct)
        added = [
            message
            for each in (reply if isinstance(reply, list) else [reply])
            for message in (_added_by(each) if isinstance(each, Command) else [each] * is_direct)
        ]
        results = [m for m in added if isinstance(m, ToolMessage) and m.tool_call_id == request.tool_call["id"]]
        if results:
            self._follower.record(self._run(), [*request.state["messages"], *results])


def _attributed(reply: ToolReply, request: ToolCallRequest) -> ToolReply:
    """Label the human messages that a tool adds to the state, as LangChain labels its own."""
    if isinstance(reply, list):
        return [_attributed(each, request) for each in reply]
    if not (isinstance(reply, Command) and any(map(is_typed_by_user, added := _added_by(reply)))):
        return reply
    old = {(message.id, message.text) for message in request.state["messages"]}
    return replace(reply, update={**dict(reply.update or ()), "messages": [_labelled(each, old) for each in added]})


def _labelled(message: BaseMessage, old: Collection[tuple[str | None, str]]) -> BaseMessage:
    if not is_typed_by_user(message) or (message.id, message.text) in old:
        return message
    return message.model_copy(update={"additional_kwargs": {**message.additional_kwargs, "lc_source": "tool"}})


def _added_by(command: Command[Any]) -> list[BaseMessage]:
    added = dict(command.update).get("messages") if isinstance(command.update, dict | list | tuple) else None
    if not isinstance(added, list | tuple | dict | str | BaseMessage):
        return []
    return convert_to_messages(added if isinstance(added, list) else [added])
