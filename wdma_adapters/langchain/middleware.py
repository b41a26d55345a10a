"""Memory for `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables.config import ensure_config

from wdma_adapters.binding import DEFAULT_BUDGET, Binding
from wdma_adapters.langchain.convert import text_of, to_neutral, with_context
from wdma_adapters.langchain.identity import current_user
from wdma_adapters.messages import Message, ToolStatus, error_text
from wdma_adapters.outage import OnOutage
from wdma_adapters.recent import Recent
from wdma_adapters.stores import StoreLike
from wdma_adapters.turn import Turn
from wdma_core import MissingExtraError

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
    from langgraph.errors import GraphBubbleUp
    from langgraph.types import Command
except ImportError as error:
    raise MissingExtraError(
        "WdmaMiddleware needs LangChain 1.x: pip install 'langchain>=1'. On LangChain 0.3, use WdmaMemory."
    ) from error

ToolReply: TypeAlias = ToolMessage | Command[Any]


class WdmaMiddleware(AgentMiddleware[Any, Any]):
    """Shows the model what is remembered about the user, and learns from each turn and tool call.

    It only wraps calls. It adds no node and no state, so streams, checkpoints and step counts stay as they were.

    Args:
        store: An open store, a folder or a PostgreSQL URL.
        user: Whose memory it is. Without it, each run's context or `configurable` must hold a `user_id`.
        agent: Keeps what is written private to this agent, or to its project.
        project: The project whose agents share what they write.
        budget: The most tokens that recalled text may take.
        on_outage: Whether a failing database or embedder fails the turn (`raise`) or is logged (`skip`).
    """

    def __init__(
        self,
        store: StoreLike,
        user: str | None = None,
        *,
        agent: str | None = None,
        project: str | None = None,
        budget: int = DEFAULT_BUDGET,
        on_outage: OnOutage = "raise",
    ) -> None:
        super().__init__()
        self._binding = Binding(store=store, agent=agent, project=project, budget=budget, on_outage=on_outage)
        self._user = None if user is None else current_user(user)
        self._turns: Recent[Turn] = Recent()
        self._known_threads: Recent[bool] = Recent()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        """Call the model with the recalled text beside the latest user message."""
        response = handler(self._with_memory(request))
        self._record_answer(request, response)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        """Async twin of `wrap_model_call`."""
        response = await handler(await asyncio.to_thread(self._with_memory, request))
        await asyncio.to_thread(self._record_answer, request, response)
        return response

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolReply]) -> ToolReply:
        """Record the outcomes that may end the run. The next model call records the others."""
        try:
            reply = handler(request)
        except GraphBubbleUp:  # an interrupt is no failure
            raise
        except Exception as error:
            self._record_error(request, error)
            raise
        self._record_last_reply(request, reply)
        return _attributed(reply)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolReply]]
    ) -> ToolReply:
        """Async twin of `wrap_tool_call`."""
        try:
            reply = await handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            await asyncio.to_thread(self._record_error, request, error)
            raise
        await asyncio.to_thread(self._record_last_reply, request, reply)
        return _attributed(reply)

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        messages = request.state["messages"]
        user, thread, position = current_user(self._user), _thread(), _question_position(messages)
        if position is None:
            return request
        if not any(isinstance(message, AIMessage) for message in messages[position:]):
            # A caller may send the same message object again, and that is a new turn.
            self._turns.pop(_key(user, thread, messages[position]))
        turn = self._turn(messages, position)
        if turn.is_new:
            turn.begin([to_neutral(message) for message in self._unseen_before(messages[:position], user, thread)])
        context = turn.context()
        turn.record(_agent_messages(turn, messages[position + 1 :]))
        return request.override(messages=_beside_question(request.messages, context)) if context else request

    def _unseen_before(self, messages: Sequence[BaseMessage], user: str, thread: str | None) -> list[BaseMessage]:
        """A thread may be older than its memory, so it is offered whole once. Later turns come through here."""
        if thread is not None and self._known_threads.pop((user, thread)):
            answered = next(
                (n for n in reversed(range(len(messages))) if not isinstance(messages[n], HumanMessage)), -1
            )
            messages = messages[answered + 1 :]
        self._known_threads.put((user, thread), True)
        return [message for message in messages if _is_typed_by_user(message) or isinstance(message, AIMessage)]

    def _record_answer(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> None:
        last = response.result[-1] if response.result else None
        messages = [*request.state["messages"], *response.result]
        position = _question_position(messages)
        if position is None or (isinstance(last, AIMessage) and last.tool_calls):
            return
        turn = self._turn(messages, position)
        turn.record(_agent_messages(turn, messages[position + 1 :]))
        if isinstance(last, AIMessage) or response.structured_response is not None:
            self._turns.pop(_key(current_user(self._user), _thread(), messages[position]))

    def _record_error(self, request: ToolCallRequest, error: Exception) -> None:
        failure = ToolMessage(error_text(error), tool_call_id=request.tool_call["id"], status="error")
        messages = [*request.state["messages"], failure]
        if (position := _question_position(messages)) is not None:
            turn = self._turn(messages, position)
            turn.record_failure(_agent_messages(turn, messages[position + 1 :]))

    def _record_last_reply(self, request: ToolCallRequest, reply: ToolReply) -> None:
        if isinstance(reply, Command):
            added = reply.update.get("messages") if isinstance(reply.update, dict) else None
            results = [m for m in added if isinstance(m, ToolMessage)] if isinstance(added, list) else []
            results = [m for m in results if m.tool_call_id == request.tool_call["id"]]
        else:
            results = [reply] if isinstance(reply, ToolMessage) and request.tool and request.tool.return_direct else []
        messages = [*request.state["messages"], *results]
        if results and (position := _question_position(messages)) is not None:
            turn = self._turn(messages, position)
            turn.record(_agent_messages(turn, messages[position + 1 :]))

    def _turn(self, messages: Sequence[BaseMessage], position: int) -> Turn:
        """Return the running turn. One resumed in another process is made again, under the same message id."""
        user, thread, question = current_user(self._user), _thread(), messages[position]
        return self._turns.get_or_make(
            _key(user, thread, question), lambda: Turn(self._binding, user, thread, text_of(question), question.id)
        )


def _thread() -> str | None:
    thread = ensure_config().get("configurable", {}).get("thread_id")
    return None if thread is None else str(thread)


def _key(user: str, thread: str | None, question: BaseMessage) -> Hashable:
    return user, thread, question.id, text_of(question)


def _is_typed_by_user(message: BaseMessage) -> bool:
    """Summaries and notifications also come as human messages, and must not get the user's trust."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _attributed(reply: ToolReply) -> ToolReply:
    """Label the human messages that a tool adds to the state, as LangChain labels its own. One with an id is old."""
    if not (isinstance(reply, Command) and isinstance(reply.update, dict) and reply.update.get("messages")):
        return reply
    added = reply.update["messages"]
    messages = [
        message.model_copy(update={"additional_kwargs": {**message.additional_kwargs, "lc_source": "tool"}})
        if _is_typed_by_user(message) and not message.id
        else message
        for message in convert_to_messages(added if isinstance(added, list) else [added])
    ]
    return replace(reply, update={**reply.update, "messages": messages})


def _question_position(messages: Sequence[BaseMessage]) -> int | None:
    return next((n for n in reversed(range(len(messages))) if _is_typed_by_user(messages[n])), None)


def _beside_question(messages: Sequence[AnyMessage], context: str) -> list[Any]:
    position = _question_position(messages)
    if position is None:
        return [HumanMessage(context), *messages]
    return [*messages[:position], with_context(messages[position], context), *messages[position + 1 :]]


def _agent_messages(turn: Turn, messages: Sequence[BaseMessage]) -> list[Message]:
    """Name each message by its step in the turn: a reply has no id yet, and tool call ids repeat."""
    translated: list[Message] = []
    calls: dict[str | None, ToolCall] = {}
    step = 0
    for message in messages:
        if isinstance(message, AIMessage):
            step, calls = step + 1, {call["id"]: call for call in message.tool_calls}
            translated.append({**to_neutral(message), "id": f"{turn.key}:{step}"})
        elif isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
            outcome = {"id": f"{turn.key}:{step}:{call['id']}", "name": call["name"], "status": _status(message)}
            translated.append(to_neutral(message) | outcome)
    return translated


def _status(message: ToolMessage) -> ToolStatus:
    return "refused" if message.additional_kwargs.get("lc_source") == "hitl_interrupt_decision" else message.status
