"""What an agent's turn does when its memory is out of reach."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from wdma_core import IncompatibleStoreError, IncompleteWriteError, ModelError, StorageError

OnOutage: TypeAlias = Literal["raise", "skip"]

logger = logging.getLogger(__name__)


@contextmanager
def tolerating(on_outage: OnOutage, action: str) -> Iterator[None]:
    """Log and skip a failure of the database or the embedder, if so asked. A caller's mistake always raises."""
    try:
        yield
    except (StorageError, ModelError, IncompleteWriteError) as error:
        if on_outage == "raise" or isinstance(error, IncompatibleStoreError):
            raise
        logger.warning("Memory is unavailable, so the agent goes on without this %s: %s", action, error)
