"""Let a deletion win over work that began before it, such as a turn that was waiting for its model.

The deleted words are gone, so nothing can be compared with them. What may repeat them is therefore not stored: after
`erase` anything, and after `forget` whatever the assistant or a tool said.
"""

from collections.abc import Mapping
from typing import Any

from wdma_core.kernel.work import Work
from wdma_core.records.enums import Source

_MAY_HAVE_READ = (Source.ASSISTANT, Source.TOOL)


def is_erased(work: Work, began: int | None) -> bool:
    """Tell whether the owner was erased after a revision."""
    return began is not None and work.state.erased_at > began


def is_overtaken(work: Work, began: int | None) -> bool:
    """Tell whether anything was forgotten or erased after a revision."""
    return began is not None and work.state.forgot_at > began


def spoils(work: Work, began: int | None, source: str, text: str) -> bool:
    """Tell whether a text that was on its way in since a revision must stay out."""
    if not is_overtaken(work, began):
        return False
    return is_erased(work, began) or source in _MAY_HAVE_READ or _was_forgotten(work, source, text)


def spoils_message(work: Work, message: Mapping[str, Any]) -> bool:
    """Tell the same of a chat's message."""
    source = Source.USER if message.get("role") in ("user", "system") else Source.ASSISTANT
    return spoils(work, work.access.began, source, str(message.get("content")))


def _was_forgotten(work: Work, source: str, text: str) -> bool:
    seen = work.tx.messages.seen((source, text.strip()))
    if not (seen and seen.memory_id):
        return False
    record = work.tx.memories.get(seen.memory_id)
    return record is None or bool(record.speech.erased)
