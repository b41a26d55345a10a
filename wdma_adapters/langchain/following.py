"""Follow a chat whose messages somebody else keeps: a graph's state, or the input of a model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from wdma_adapters.binding import Binding
from wdma_adapters.langchain.convert import lines_of, text_of, to_neutral, with_context, without_thinking
from wdma_adapters.langchain.identity import current_timezone, current_user, is_inside_a_tool
from wdma_adapters.messages import Message, ToolStatus, as_text
from wdma_adapters.prompting import Line, Replay
from wdma_adapters.recent import Key, Recent
from wdma_adapters.turn import Turn


class Run(NamedTuple):
    """Whose call this is, and in which chat."""

    user: str
    thread: str | None
    timezone: str | None
    is_delegated: bool
    """Whether a tool started it, so that what it is asked are another agent's words."""
    words: str | None = None
    """What the user typed, where a template has made more of it."""


class Prompt(NamedTuple):
    """What the model is to be sent, and what its reply is sealed with."""

    messages: list[Any]
    replay: Replay | None = None


class Follower:
    """Puts memory beside each user's message, and stores what follows. All calls block."""

    def __init__(self, binding: Binding, user: str | None, *, sees_tools: bool) -> None:
        """Without `sees_tools` nothing labels the human messages that tools add, so their place has to tell."""
        self._binding, self._sees_tools = binding, sees_tools
        self._user = None if user is None else current_user(user)
        self._turns: Recent[Turn] = Recent()

    def run(self, config: Mapping[str, Any], inputs: object = None) -> Run:
        """Identify the call that has this config."""
        settings = config.get("configurable", {})
        thread = settings.get("thread_id", settings.get("session_id") if "message_history" in settings else None)
        return Run(
            user=current_user(self._user, inputs, config=config),
            thread=None if thread is None else str(thread),
            timezone=current_timezone(inputs, config=config),
            is_delegated=is_inside_a_tool(config, nested=True),
        )

    def before(
        self, run: Run, state: Sequence[BaseMessage], sent: Sequence[BaseMessage], tools: list[str] | None = None
    ) -> Prompt:
        """Store what is new in `state`, and return the messages `sent` with the context of each turn and step."""
        if (position := _question_position(state)) is None:
            return Prompt(list(sent))
        is_first_call = not any(isinstance(message, AIMessage) for message in state[position:])
        if is_first_call:  # a caller may send the same message object again, and that is a new turn
            self._turns.pop(_key(run, state[position]))
        turn = self._turn(run, state, position).start()
        turn.tools = tools
        if (carrier := _question_position(sent)) is None:  # other middleware has summarised the question away
            sent = sent if sent and isinstance(sent[0], HumanMessage) else [HumanMessage("", id=turn.key), *sent]
        carrier, lines = carrier or 0, lines_of(sent)
        replay = Replay(self._binding, run.user, run.thread, next(each.text for each in lines if each.names))
        if turn.is_new:
            asked = (pair for pair in zip(sent, lines, strict=True) if isinstance(pair[0], HumanMessage))
            noted = {id(message) for message, line in asked if replay.known(line.names)}
            turn.follows(self._unseen(state, position, noted))
            turn.begin()
        contexts = {n: text for n, line in enumerate(lines) if line.names and (text := replay.context(line.names))}
        contexts[carrier] = _own_context(turn, replay, lines, carrier, is_first_call=is_first_call)
        turn.record(_agent_messages(turn, state[position + 1 :]))
        if isinstance(sent[-1], ToolMessage) and lines[-1].names and not replay.known(lines[-1].names):
            earlier = [name for line in lines if (name := replay.known(line.names))]
            contexts[len(lines) - 1] = turn.lessons(replay, lines[-1].names, earlier) if replay.is_read else ""
        messages = list(sent)
        for n in replay.unsealed(lines, contexts, turn.seals):
            messages[n] = without_thinking(messages[n])
        for n, context in contexts.items():
            messages[n] = with_context(messages[n], context) if context else messages[n]
        return Prompt(
            [each for each in messages if each.content or not isinstance(each, HumanMessage) or each.id != turn.key],
            replay,
        )

    def after(
        self, run: Run, prompt: Prompt, state: Sequence[BaseMessage], result: Sequence[BaseMessage], *, is_final: bool
    ) -> None:
        """Take in what the model replied. Its calls are stored with their results, in the next step."""
        if prompt.replay is None or (position := _question_position(state)) is None:
            return
        turn = self._turn(run, state, position)
        turn.seals.update(prompt.replay.seal(lines_of(result)))
        result = _as_answer(result) if is_final else result
        if not (result and isinstance(result[-1], AIMessage) and result[-1].tool_calls):
            turn.record(_agent_messages(turn, [*state[position + 1 :], *result]))
        if is_final:
            self._turns.pop(_key(run, state[position]))

    def note_run(self, run: Run, state: Sequence[BaseMessage], call: Mapping[str, Any]) -> None:
        """Note that a call reaches its tool, and in what form. Other middleware may have changed it."""
        if (position := _question_position(state)) is not None:
            self._turn(run, state, position).ran[call["id"]] = dict(call)

    def record(self, run: Run, messages: Sequence[BaseMessage], *, is_failure: bool = False) -> None:
        """Store a turn that may end without another model call."""
        if (position := _question_position(messages)) is not None:
            turn = self._turn(run, messages, position)
            (turn.record_failure if is_failure else turn.record)(_agent_messages(turn, messages[position + 1 :]))

    def _turn(self, run: Run, messages: Sequence[BaseMessage], position: int) -> Turn:
        """Return the running turn. One resumed in another process is made again, under the same message id."""

        def make() -> Turn:
            question = self._spoken(messages, position) | {"id": messages[position].id}
            question |= {"source": "assistant"} if run.is_delegated else {}
            question |= {} if run.words is None else {"content": run.words}
            return Turn(self._binding, run.user, run.thread, question, run.timezone)

        return self._turns.get_or_make(_key(run, messages[position]), make)

    def _unseen(self, state: Sequence[BaseMessage], position: int, noted: set[int]) -> list[Message]:
        """All since the last turn that came through here. A thread may be older than its memory."""
        start = next((n + 1 for n in reversed(range(position)) if id(state[n]) in noted), 0)
        spoken = (n for n in range(start, position) if is_typed_by_user(state[n]) or isinstance(state[n], AIMessage))
        return [self._spoken(state, n) for n in spoken]

    def _spoken(self, messages: Sequence[BaseMessage], position: int) -> Message:
        message = to_neutral(messages[position])
        before = (messages[n] for n in reversed(range(position)) if not isinstance(messages[n], HumanMessage))
        is_a_tools = not self._sees_tools and message["role"] == "user" and isinstance(next(before, None), ToolMessage)
        return message | {"source": "tool"} if is_a_tools else message


def is_typed_by_user(message: BaseMessage) -> bool:
    """Summaries and notifications also come as human messages, and must not get the user's trust."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _own_context(turn: Turn, replay: Replay, lines: Sequence[Line], carrier: int, *, is_first_call: bool) -> str:
    names = lines[carrier].names
    # Once the model has replied, adding a context would change what it was sent. A summary has done so anyway.
    is_summarised = lines[carrier].text != turn.question and not replay.known(names) and not carrier
    return (
        turn.context(replay, names, lines[:carrier]) if is_first_call or is_summarised else turn.resumed(replay, names)
    )


def _key(run: Run, question: BaseMessage) -> Key:
    return run.user, run.thread, question.id, text_of(question)


def _question_position(messages: Sequence[BaseMessage]) -> int | None:
    return next((n for n in reversed(range(len(messages))) if is_typed_by_user(messages[n])), None)


def _agent_messages(turn: Turn, messages: Sequence[BaseMessage]) -> list[Message]:
    """Name each new message by its step in the turn: a reply has no id yet, and tool call ids repeat."""
    starts = [n for n, message in enumerate(messages) if isinstance(message, AIMessage)]
    step = max(0, min(turn.steps, len(starts)) - 1)
    translated: list[Message] = []
    calls: dict[str | None, ToolCall] = {}
    for message in messages[starts[step] :] if starts else ():
        if isinstance(message, AIMessage):
            ran = [cast("ToolCall", call | turn.ran.get(call["id"] or "", {})) for call in message.tool_calls]
            step, calls = step + 1, {call["id"]: call for call in ran}
            message = message.model_copy(update={"tool_calls": ran}) if ran else message
            translated.append({**to_neutral(message), "id": f"{turn.key}:{step}"})
        elif isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
            outcome = {"id": f"{turn.key}:{step}:{call['id']}", "name": call["name"], "status": _status(message)}
            translated.append(to_neutral(message) | outcome)
    turn.steps = step
    return translated


def _as_answer(result: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """Make a structured answer, which comes as a call with a made-up result, the words of the assistant."""
    if len(result) != 2 or not (isinstance(result[0], AIMessage) and len(result[0].tool_calls) == 1):
        return result
    return [AIMessage(as_text(result[0].tool_calls[0]["args"]))]


def _status(message: ToolMessage) -> ToolStatus:
    return "refused" if message.additional_kwargs.get("lc_source") == "hitl_interrupt_decision" else message.status
