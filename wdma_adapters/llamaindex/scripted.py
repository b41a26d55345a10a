"""A chat model that needs no key, for examples and tests."""

from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM
from pydantic import Field

from wdma_adapters.script import Reply, next_reply


class ScriptedLLM(MockFunctionCallingLLM):
    """Gives its `replies` in order, then "OK.", and keeps every prompt it was sent."""

    replies: list[Reply | Callable[[str], Reply]] = Field(default_factory=list, exclude=True)
    """Each is a text, a list of (tool name, arguments), or a function from the prompt's text to either."""
    prompts: list[list[ChatMessage]] = Field(default_factory=list, exclude=True)

    def __init__(self, replies: Sequence[Reply | Callable[[str], Reply]] = ()) -> None:
        super().__init__(response_generator=self._reply, is_chat_model=True)
        self.replies = list(replies)

    def _reply(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatMessage:
        self.prompts.append(list(messages))
        reply = next_reply(self.replies, (message.content or "" for message in messages))
        if isinstance(reply, str):
            return ChatMessage(role="assistant", content=reply)
        calls = [
            ToolCallBlock(tool_call_id=f"call_{n}", tool_name=name, tool_kwargs=arguments)
            for n, (name, arguments) in enumerate(reply)
        ]
        return ChatMessage(role="assistant", blocks=calls)
