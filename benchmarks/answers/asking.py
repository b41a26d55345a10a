"""Put a prompt to a model, and tell a prompt that does not fit from a call that fails."""

from dataclasses import dataclass

import openai
from langchain_core.exceptions import ContextOverflowError

from wdma_core import Policy
from wdma_core.models.tokens import token_counter

# Tokenizers count English much alike, so a server that reports less than this share of our count has cut the prompt.
LEAST_SHARE_READ = 0.9
OVERFLOWS = ("context_length_exceeded", "exceed_context_size_error")  # OpenAI's and llama.cpp's


class NoAnswerError(Exception):
    """The call failed."""


class TooLongError(NoAnswerError):
    """The prompt does not fit the model's window."""


@dataclass(frozen=True)
class Reply:
    text: str
    prompt_tokens: int | None
    is_unfinished: bool


def count_tokens(prompt):
    return sum(token_counter(Policy().context.encoding)(text) for _, text in prompt)


def call(model, prompt):
    try:
        message = model.invoke(prompt)
    except Exception as error:  # a server that strays from the API makes the client raise all kinds
        is_too_long = isinstance(error, ContextOverflowError) or (
            isinstance(error, openai.APIError) and (error.code in OVERFLOWS or error.type in OVERFLOWS)
        )
        raise (TooLongError if is_too_long else NoAnswerError)(f"{type(error).__name__}: {error}") from error
    reply = Reply(
        message.text.strip(),
        (message.usage_metadata or {}).get("input_tokens") or None,
        message.response_metadata.get("finish_reason") == "length",
    )
    if reply.is_unfinished and not reply.text:
        raise NoAnswerError("the model used up --max-tokens before it answered")
    return reply


def ask(model, prompt, room):
    """Send a prompt of at most `room` tokens. Some servers cut a longer one and say nothing, so check their count."""
    tokens = count_tokens(prompt)
    if tokens > room:
        raise TooLongError(f"not sent, as --window leaves room for {room:,} tokens")
    reply = call(model, prompt)
    if reply.prompt_tokens and not LEAST_SHARE_READ * tokens <= reply.prompt_tokens <= room:
        raise TooLongError("by the server's count, it cut the prompt or had no room left for the answer")
    return reply
