"""An index of the caller's metadata. Keys and values are known by their hashes, and numbers and dates by their size."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wdma_core.storage.postings import hash_of

ENTRY = np.dtype([("hash", "<i8"), ("position", "<i4"), ("size", "<f8")])
FAMILIES = ("number", "date", "text", "other")
EQUALS, CONTAINS = "equals", "contains"

_EXACT_BELOW = 2**53
_LARGEST = 1e308


class MetadataIndex(NamedTuple):
    """The entries of a view's positions, as they stood at one of the owner's revisions."""

    entries: NDArray[Any]
    revision: int

    def of(self, key: str, kind: str, value: object = None) -> NDArray[Any]:
        """Return the entries of a key's values of one family, or of those that equal or contain a plain value."""
        found: NDArray[Any] = self.entries[self.entries["hash"] == _hash(key, kind, value)]
        return found

    def without(self, positions: Iterable[int]) -> "MetadataIndex":
        """Return this index less some positions."""
        return self._replace(entries=self.entries[~np.isin(self.entries["position"], list(positions))])

    def updated(self, changed: Mapping[int, Mapping[str, Any]], revision: int) -> "MetadataIndex":
        """Return this index with the present metadata of some positions."""
        return MetadataIndex(np.concatenate([self.without(changed).entries, entries_of(changed)]), revision)


def entries_of(metadata: Mapping[int, Mapping[str, Any]]) -> NDArray[Any]:
    """Return the entries for the metadata of some positions."""
    return np.array(
        [(hash, at, size) for at, own in metadata.items() for key in own for hash, size in _entries(key, own[key])],
        ENTRY,
    )


def is_plain(value: object) -> bool:
    """Tell whether the index alone can say what equals a value."""
    return value is None or isinstance(value, str) or (isinstance(value, int | float) and abs(value) < _EXACT_BELOW)


def size_of(value: object) -> tuple[str, float]:
    """Return a value's family, and a size that is never less for a greater value. All texts have the same."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
        return "date", (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return "number", float(min(max(value, -_LARGEST), _LARGEST))
    return "text" if isinstance(value, str) else "other", 0.0


def _entries(key: str, value: object) -> Iterator[tuple[int, float]]:
    family, size = size_of(value)
    yield _hash(key, family, None), size
    kind, items = (CONTAINS, value) if isinstance(value, list) else (EQUALS, [value])
    yield from ((_hash(key, kind, item), 0.0) for item in items if is_plain(item))


def _hash(key: str, kind: str, value: object) -> int:
    family, size = size_of(value)
    return hash_of(json.dumps([key, kind, size + 0.0 if family == "number" else value]))  # -0.0 + 0.0 is 0.0
