"""What belief revision keeps on each memory. It holds no text."""

from datetime import datetime

from wdma_core.records.base import Frozen


class RevisionState(Frozen):
    """What later statements did to a memory."""

    ended: datetime | None = None
    """When the caller said that it is wrong."""
