"""Where a conversation has got to, as it is stored between calls."""

from datetime import datetime

from wdma_core.records.base import Frozen
from wdma_core.records.reasons import Reason
from wdma_core.storage.documents import Collection


class Thread(Frozen):
    """Where one session has got to, which is what its next message is read against."""

    tip: str = ""
    """A digest of the latest message."""
    at: datetime | None = None
    last: str = ""
    """The end of the latest message that somebody may answer."""
    speaker: str | None = None
    is_assistants: bool = False
    answered: str = ""
    """The question that was answered last, which "And your partner?" continues."""
    said: str | None = None
    """The memory that holds the user's latest message."""
    in_character: bool = False
    next_answer: Reason | None = None
    """Why the assistant's next message is not to be shown, if it is not."""


THREADS = Collection("threads", Thread)
