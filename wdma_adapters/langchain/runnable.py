"""Memory for a custom `StateGraph` or an LCEL chain: a wrapper around the model."""

import asyncio
import operator
from collections.abc import AsyncIterator, Iterator, Mapping
from functools import reduce, wraps
from typing import Any, NamedTuple

from langchain_core.language_models import BaseLanguageModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue, StringPromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, RunnableSequence
from langchain_core.runnables.config import ensure_config

from wdma_adapters.binding import DEFAULT_BUDGET, LearningBinding
from wdma_adapters.langchain.convert import tool_names
from wdma_adapters.langchain.following import Follower, Prompt, Run
from wdma_adapters.langchain.identity import RUN_KEYS, USUAL_INPUTS, pick
from wdma_adapters.outage import OnOutage
from wdma_adapters.stores import StoreLike
from wdma_core import InvalidInputError

# LangChain copies plain settings into a trace's metadata, but not those that start so.
_INPUTS = "__wdma_inputs"


def with_memory(
    runnable: Runnable[Any, Any],
    store: StoreLike,
    user: str | None = None,
    *,
    agent: str | None = None,
    project: str | None = None,
    budget: int = DEFAULT_BUDGET,
    timezone: str | None = None,
    on_outage: OnOutage = "raise",
    input_key: str | None = None,
    llm: Any = None,
) -> Runnable[Any, Any]:
    """Return a chat model, or a chain with one in it, that is shown what is remembered and learns from each turn.

    Wrap the chain where its prompt adds documents to the user's message: then only its input, or the `input_key` of
    that, counts as the user's words. The other arguments are those of `WdmaMiddleware`.
    """
    binding = LearningBinding(
        store=store, agent=agent, project=project, budget=budget, timezone=timezone, on_outage=on_outage, llm=llm
    )
    follower = Follower(binding, user, sees_tools=False)
    steps = runnable.steps if isinstance(runnable, RunnableSequence) else [runnable]
    position = next((n for n in reversed(range(len(steps))) if _is_model(steps[n])), None)
    if position is None:
        raise InvalidInputError(
            f"with_memory takes a chat model, or a chain with one as a step, and this {type(runnable).__name__} is "
            "neither. Wrap the model inside it, or give create_agent a WdmaMiddleware."
        )
    if not position:
        return _Remembering(runnable, follower)
    chain: Runnable[Any, Any] = RunnableSequence(
        *steps[:position], _Remembering(steps[position], follower), *steps[position + 1 :]
    )
    return RunnableLambda(
        lambda inputs: chain.with_config(configurable={_INPUTS: (inputs, _words(inputs, input_key))}),
        name="with_memory",
    )


class _Call(NamedTuple):
    run: Run
    messages: list[BaseMessage]
    prompt: Prompt
    input: Any


class _Remembering(Runnable[Any, Any]):
    """A model with memory. What it lacks, such as `bind_tools`, is the model's, and keeps the memory."""

    def __init__(self, model: Runnable[Any, Any], follower: Follower) -> None:
        self._model, self._follower = model, follower

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._model, name)
        if not callable(found) or isinstance(found, type):
            return found

        @wraps(found)
        def keeping_memory(*args: Any, **kwargs: Any) -> Any:
            result = found(*args, **kwargs)
            return _Remembering(result, self._follower) if isinstance(result, Runnable) else result

        return keeping_memory

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        """Call the model with memory."""
        call = self._before(input, config, kwargs)
        output = self._model.invoke(call.input, config, **kwargs)
        self._after(call, [output])
        return output

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        """Async twin of `invoke`."""
        call = await asyncio.to_thread(self._before, input, config, kwargs)
        output = await self._model.ainvoke(call.input, config, **kwargs)
        await asyncio.to_thread(self._after, call, [output])
        return output

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        """Stream the model's reply, which is stored once it is whole."""
        call, chunks = self._before(input, config, kwargs), []
        for chunk in self._model.stream(call.input, config, **kwargs):
            chunks.append(chunk)
            yield chunk
        self._after(call, chunks)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        """Async twin of `stream`."""
        call, chunks = await asyncio.to_thread(self._before, input, config, kwargs), []
        async for chunk in self._model.astream(call.input, config, **kwargs):
            chunks.append(chunk)
            yield chunk
        await asyncio.to_thread(self._after, call, chunks)

    def _before(self, input: Any, config: RunnableConfig | None, options: Mapping[str, Any]) -> _Call:
        settings = ensure_config(config)
        inputs, words = settings.get("configurable", {}).get(_INPUTS, (None, None))
        run = self._follower.run(settings, inputs)._replace(words=words)
        if isinstance(input, PromptValue):
            messages = input.to_messages()
        else:
            messages = [HumanMessage(input)] if isinstance(input, str) else convert_to_messages(input)
        tools = options.get("tools") or _bound_tools(getattr(self._model, "first", self._model))
        prompt = self._follower.before(run, messages, messages, tool_names(tools) if tools else None)
        is_text = isinstance(input, str | StringPromptValue) and prompt.messages
        return _Call(run, messages, prompt, prompt.messages[0].content if is_text else prompt.messages)

    def _after(self, call: _Call, chunks: list[Any]) -> None:
        """Parsed output is no answer to the user, and is not kept."""
        is_spoken = bool(chunks) and all(isinstance(chunk, BaseMessage | str) for chunk in chunks)
        whole = reduce(operator.add, chunks) if is_spoken else None
        result = [] if whole is None else [AIMessage(whole) if isinstance(whole, str) else whole]
        is_final = not any(getattr(message, "tool_calls", None) for message in result)
        self._follower.after(call.run, call.prompt, call.messages, result, is_final=is_final)


def _is_model(step: object) -> bool:
    return any(isinstance(layer, BaseLanguageModel) for layer in _layers(step))


def _bound_tools(step: object) -> Any:
    """A model without any may still be told of tools in its prompt."""
    return next((tools for layer in _layers(step) if (tools := vars(layer).get("kwargs", {}).get("tools"))), None)


def _layers(step: object) -> Iterator[object]:
    """A model may be inside bindings, fallbacks and configurable fields."""
    yield step
    inner = next((vars(step)[name] for name in ("bound", "runnable", "default") if name in vars(step)), None)
    if isinstance(inner, Runnable):
        yield from _layers(inner)


def _words(inputs: object, key: str | None) -> str | None:
    """What the user typed, or None where the chain is given messages."""
    if not isinstance(inputs, Mapping):
        return inputs if isinstance(inputs, str) else None
    texts = {name: value for name, value in inputs.items() if isinstance(value, str) and name not in RUN_KEYS}
    has_messages = any(isinstance(inputs.get(name), list | BaseMessage) for name in ("messages", key, *USUAL_INPUTS))
    return None if has_messages or not texts else str(pick(texts, key, USUAL_INPUTS, "input_key"))
