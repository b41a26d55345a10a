"""A chat model that needs no key, for examples and tests."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import Field

from wdma_adapters.script import Reply, next_reply


class ScriptedChatModel(BaseChatModel):
    """Gives its `replies` in order, then "OK.", and keeps every prompt it was sent."""

    replies: list[Reply | Callable[[str], Reply]] = Field(default_factory=list)
    """Each is a text, a list of (tool name, arguments), or a function from the prompt's text to either."""
    prompts: list[list[BaseMessage]] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        """Accept any tools: the script decides which are called."""
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _stream(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        reply = self._reply(messages)
        for position, word in enumerate(str(reply.content).split(" ")):
            chunk = (
                AIMessageChunk(content=f" {word}")
                if position
                else AIMessageChunk(content=word, tool_calls=reply.tool_calls)
            )
            yield ChatGenerationChunk(message=chunk)

    def _reply(self, messages: list[BaseMessage]) -> AIMessage:
        self.prompts.append(messages)
        reply = next_reply(self.replies, (str(message.content) for message in messages))
        if isinstance(reply, str):
            return AIMessage(reply)
        calls = [{"id": f"call_{n}", "name": name, "args": arguments} for n, (name, arguments) in enumerate(reply)]
        return AIMessage("", tool_calls=calls)
