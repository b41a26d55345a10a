"""The script that both frameworks' scripted models follow."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

Reply: TypeAlias = str | list[tuple[str, dict[str, Any]]]


def next_reply(replies: list[Reply | Callable[[str], Reply]], prompt: Iterable[str]) -> Reply:
    """Take the next reply off the script."""
    reply = replies.pop(0) if replies else "OK."
    return reply("\n".join(prompt)) if callable(reply) else reply
