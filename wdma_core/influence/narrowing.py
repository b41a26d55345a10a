"""Answer `where=` from the index of metadata. Only the records that it cannot decide on are read."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wdma_core.influence.filters import NEGATIONS, Filter, conditions_in
from wdma_core.kernel.work import Work
from wdma_core.storage.metadata_index import CONTAINS, EQUALS, FAMILIES, MetadataIndex, is_plain, size_of
from wdma_core.storage.view import Mask


class _Bounds(NamedTuple):
    """The positions that surely pass, and those that may."""

    sure: Mask
    possible: Mask


def passing(work: Work, where: Filter) -> Mask:
    """Mark the live positions of the view whose metadata passes a filter."""
    view = work.tx.view()
    sure, possible = _Narrowing(work.tx.metadata_index(), view.size).of_filter(where.given)
    unsure = work.tx.searchable.metadata_at(np.flatnonzero(possible & ~sure & view["alive"]).tolist())
    mask: Mask = sure & view["alive"]
    mask[[position for position, metadata in unsure.items() if where(metadata)]] = True
    return mask


class _Narrowing:
    def __init__(self, index: MetadataIndex, size: int) -> None:
        self._index, self._size = index, size

    def of_filter(self, where: Mapping[str, Any]) -> _Bounds:
        return self._all(self._of_clause(key, value) for key, value in where.items())

    def _of_clause(self, key: str, value: Any) -> _Bounds:
        if key in ("$and", "$or"):
            return (self._all if key == "$and" else self._any)(map(self.of_filter, value))
        return self._all(self._of_condition(key, name, operand) for name, operand in conditions_in(value).items())

    def _of_condition(self, key: str, name: str, operand: Any) -> _Bounds:
        if name in NEGATIONS:
            sure, possible = self._of_condition(key, NEGATIONS[name], operand)
            return _Bounds(~possible, ~sure)
        if name == "$in":
            return self._any(self._of_condition(key, "$eq", item) for item in operand)
        if name in ("$eq", "$contains") and is_plain(operand):
            holders = self._mask(self._index.of(key, EQUALS if name == "$eq" else CONTAINS, operand))
            return _Bounds(holders, holders)
        family, size = size_of(operand)
        if name == "$contains" or family == "other":
            return _Bounds(self._mask(), self._mask(*(self._index.of(key, each) for each in FAMILIES)))
        entries = self._index.of(key, family)
        beyond = entries["size"] > size if name in ("$gt", "$gte") else entries["size"] < size
        sure, level = self._mask(entries[beyond & (name != "$eq")]), self._mask(entries[entries["size"] == size])
        if family == "number" and is_plain(operand):
            sure |= level & (name in ("$gte", "$lte"))
            return _Bounds(sure, sure)
        return _Bounds(sure, sure | level)

    def _all(self, parts: Iterable[_Bounds]) -> _Bounds:
        return reduce(lambda a, b: _Bounds(*map(operator.and_, a, b)), parts, _Bounds(~self._mask(), ~self._mask()))

    def _any(self, parts: Iterable[_Bounds]) -> _Bounds:
        return reduce(lambda a, b: _Bounds(*map(operator.or_, a, b)), parts, _Bounds(self._mask(), self._mask()))

    def _mask(self, *groups: NDArray[Any]) -> Mask:
        mask = np.zeros(self._size, np.bool_)
        for entries in groups:
            mask[entries["position"]] = True
        return mask
