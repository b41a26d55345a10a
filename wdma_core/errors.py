"""Every error WDMA raises.

WdmaError
├── InvalidInputError      an argument cannot be used
├── NotFoundError          no such memory, trace or store for this caller
├── MissingExtraError      an optional dependency is not installed
├── ModelError             the embedder could not be loaded or failed
├── StorageError           the ledger could not be read or written
│   └── IncompatibleStoreError   built by another embedder or a newer release
└── IncompleteWriteError   a batch stopped part of the way; see `.receipts`
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wdma_core.records.results import Receipt


class WdmaError(Exception):
    """The base of every error WDMA raises."""


class InvalidInputError(WdmaError, ValueError):
    """An argument cannot be used. Nothing was written."""

    position: int | None = None
    """In a batch, the row or message at fault. `__cause__` is then the error of that one alone."""

    @classmethod
    def in_batch(cls, name: str, position: int, cause: Exception) -> "InvalidInputError":
        """Build the error that names one entry of a batch."""
        error = cls(f"{name}[{position}]: {cause} Nothing was stored.")
        error.position = position
        return error


class NotFoundError(WdmaError, LookupError):
    """The thing does not exist, or belongs to somebody else."""


class MissingExtraError(WdmaError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def for_feature(cls, feature: str, extra: str) -> "MissingExtraError":
        """Build the error that names the install command."""
        return cls(
            f'{feature} needs the \'{extra}\' extra. Run: pip install "wdma[{extra}]", or in a clone ".[{extra}]"'
        )


class ModelError(WdmaError):
    """The embedder could not be loaded, failed, or returned something unusable."""


class StorageError(WdmaError):
    """The ledger could not be read or written. Nothing is left half done."""


class IncompatibleStoreError(StorageError):
    """The store was built by another embedder or by a newer release."""


class IncompleteWriteError(WdmaError):
    """A batch stopped part of the way. Running it again adds no duplicates."""

    def __init__(self, message: str, receipts: "Sequence[Receipt]" = ()) -> None:
        super().__init__(message)
        self.receipts = list(receipts)
        """One receipt per row of the batch, telling which were stored."""
