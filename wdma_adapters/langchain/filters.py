"""A LangGraph store's `filter=`, with the meaning that its SQLite store gives it."""

import operator
import re
from collections.abc import Mapping
from typing import Any

from wdma_core import InvalidInputError

_OPERATORS = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_LEADING_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def passes(value: Any, tests: Mapping[str, Any]) -> bool:
    """Tell whether a JSON value passes a filter. A key may be a dotted path, or hold a filter of its own."""
    return all(_holds(value, key, test) for key, test in tests.items())


def _holds(value: Any, key: str, test: Any) -> bool:
    if key.startswith("$"):
        return _compares(value, key, test)
    for name in [key] if isinstance(value, dict) and key in value else key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return passes(value, test) if isinstance(test, dict) else _compares(value, "$eq", test)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name not in _OPERATORS:
        raise InvalidInputError(f"{name!r} is not a filter operator. Use {', '.join(_OPERATORS)}.")
    compare = _OPERATORS[name]
    if name in ("$eq", "$ne"):  # as in SQL, what is missing is equal to None, and unequal to nothing
        return bool(compare(value, operand)) and (value is not None or operand is None)
    if value is None:
        return False
    if isinstance(operand, str):  # ISO dates order as text, and any number comes before any text
        return bool(compare(value, operand) if isinstance(value, str) else compare(isinstance(value, dict | list), 0.5))
    if not isinstance(value, int | float):
        value = float(found[0]) if isinstance(value, str) and (found := _LEADING_NUMBER.match(value)) else 0
    return isinstance(operand, int | float) and bool(compare(value, operand))
