"""`where=`: filters on the caller's metadata, in Chroma's language."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from wdma_core.errors import InvalidInputError

_Test = Callable[[Mapping[str, Any]], bool]

_MISSING = object()
_DEEPEST = 32
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
NEGATIONS = {"$ne": "$eq", "$nin": "$in", "$not_contains": "$contains"}
_OPERATORS = ", ".join(["$eq", "$in", "$contains", *NEGATIONS, *_ORDERINGS, "$and", "$or"])


class Filter(NamedTuple):
    """A filter that has been checked. Calling it tests one record's metadata."""

    given: Mapping[str, Any]
    tests: list[_Test]

    def __call__(self, metadata: Mapping[str, Any]) -> bool:
        """Tell whether metadata passes."""
        return all(test(metadata) for test in self.tests)


def compile_filter(where: object, depth: int = 0) -> Filter:
    """Check a filter and return its test. Several keys, or several operators on one key, must all hold."""
    if not isinstance(where, Mapping) or not all(isinstance(key, str) for key in where):
        raise InvalidInputError("where= must be a dict with text keys, such as {'topic': 'travel'}.")
    if depth > _DEEPEST:
        raise InvalidInputError(f"where= is nested more than {_DEEPEST} deep.")
    return Filter(where, [_clause(key, value, depth) for key, value in where.items()])


def conditions_in(value: object) -> Mapping[str, Any]:
    """Return the operators and operands that stand under one key."""
    return value if isinstance(value, Mapping) else {"$eq": value}


def _clause(key: str, value: object, depth: int) -> _Test:
    if key in ("$and", "$or"):
        if not isinstance(value, list | tuple) or not value:
            raise InvalidInputError(f"In where=, {key} takes a list of one or more filters.")
        parts, combine = [compile_filter(part, depth + 1) for part in value], all if key == "$and" else any
        return lambda metadata: combine(part(metadata) for part in parts)
    if key.startswith("$"):
        raise InvalidInputError(f"In where=, {key} stands where a metadata key, $and or $or belongs.")
    if not (conditions := conditions_in(value)):
        raise InvalidInputError(f"In where=, {key!r} has no condition. Use one of {_OPERATORS}.")
    tests = [_condition(name, operand) for name, operand in conditions.items()]
    return lambda metadata: all(test(metadata.get(key, _MISSING)) for test in tests)


def _condition(name: str, operand: Any) -> Callable[[Any], bool]:
    if name in NEGATIONS:
        positive = _condition(NEGATIONS[name], operand)
        return lambda value: not positive(value)
    if name == "$eq":
        return lambda value: _equal(value, operand)
    if name == "$contains":
        return lambda value: isinstance(value, list) and any(_equal(item, operand) for item in value)
    if name == "$in":
        if not isinstance(operand, list | tuple | set):
            raise InvalidInputError("In where=, $in and $nin take a list.")
        return lambda value: any(_equal(value, item) for item in operand)
    if name not in _ORDERINGS:
        raise InvalidInputError(f"In where=, {name!r} is not an operator. Use one of {_OPERATORS}.")
    if (family := _family(operand)) is None:
        raise InvalidInputError(f"In where=, {name} takes a number, a text or a date, not {type(operand).__name__}.")
    return lambda value: _family(value) is family and _ORDERINGS[name](_ordered(value), _ordered(operand))


def _equal(value: object, operand: object) -> bool:
    return value == operand and isinstance(value, bool) == isinstance(operand, bool)


def _family(value: object) -> type | None:
    if isinstance(value, bool):
        return None
    return float if isinstance(value, int) else next((t for t in (float, str, date) if isinstance(value, t)), None)


def _ordered(value: Any) -> Any:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return datetime(value.year, value.month, value.day, tzinfo=UTC) if isinstance(value, date) else value
