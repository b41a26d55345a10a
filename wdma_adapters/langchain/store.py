"""The memory as a LangGraph store."""

import asyncio
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from wdma_adapters.stores import StoreLike, checked_store, open_store
from wdma_core import InvalidInputError

_FIELDS = {"namespace", "key", "value", "created_at", "updated_at"}
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_WORDS_IN_A_SENTENCE = 3
_TOKENS_PER_RESULT = 500


class WdmaStore(BaseStore):
    """`get`, `put` and listing are exact. A `search` with a query returns only what passes the gate.

    Each namespace is a user, named by its labels joined with dots, unless `user` maps namespaces otherwise.
    `source` is whose trust the stored text has.
    """

    def __init__(
        self, store: StoreLike, *, user: Callable[[tuple[str, ...]], str] = ".".join, source: str = "user"
    ) -> None:
        self._store, self._user, self._source = checked_store(store), user, source

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations. As in LangGraph's own stores, reads see none of the batch's writes."""
        listed = list(ops)
        results = [self._read(op) for op in listed]
        values = open_store(self._store).values
        for op in {(op.namespace, op.key): op for op in listed if isinstance(op, PutOp)}.values():
            if op.value is None:
                values.delete(self._user(op.namespace), op.namespace, op.key)
            else:
                about: dict[str, Any] = {
                    "text": _text(op),
                    "source": self._source,
                    "metadata": {_tag(op.namespace): True},
                }
                values.put(self._user(op.namespace), op.namespace, op.key, op.value, **about)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Async twin of `batch`."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = open_store(self._store).values.get(self._user(op.namespace), op.namespace, op.key)
            return Item(**found.model_dump(include=_FIELDS)) if found else None
        if isinstance(op, ListNamespacesOp):
            namespaces = {value.namespace for value in open_store(self._store).values.under(())}
            matching = (each for each in namespaces if all(_matches(test, each) for test in op.match_conditions or ()))
            return sorted({each[: op.max_depth] for each in matching})[op.offset : op.offset + op.limit]
        return self._search(op) if isinstance(op, SearchOp) else None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        store = open_store(self._store)
        everything = store.values.under(op.namespace_prefix)
        found = [
            value for value in everything if all(_passes(value.value.get(k), v) for k, v in (op.filter or {}).items())
        ]
        scores: dict[str | None, float] = {}
        if op.query and op.query.strip():
            budget = _TOKENS_PER_RESULT * (op.offset + op.limit + len(everything) - len(found))
            for user in {value.user for value in found}:
                where = {
                    "$or": [{tag: True} for tag in {_tag(value.namespace) for value in found if value.user == user}]
                }
                context = store.memory(user=user).recall(op.query, budget=min(budget, 100_000), where=where)
                for item in reversed(context.items):
                    scores[item.parent or item.id] = item.influence
            found = sorted((value for value in found if value.memory_id in scores), key=lambda v: -scores[v.memory_id])
        page = found[op.offset : op.offset + op.limit]
        return [SearchItem(**value.model_dump(include=_FIELDS), score=scores.get(value.memory_id)) for value in page]


def _tag(namespace: tuple[str, ...]) -> str:
    """A metadata key for each namespace, since two of them can share one memory. No label holds a dot."""
    return f"namespace:{'.'.join(namespace)}"


def _text(op: PutOp) -> str:
    if op.index is False or op.value is None:
        return ""
    if op.index and "$" not in op.index:
        return "\n".join(text for path in op.index for text in get_text_at_path(op.value, path))
    return "\n".join(_lines("", op.value))


def _lines(name: str, value: Any) -> Iterator[str]:
    """A sentence stands by itself, and any other value needs its field's name."""
    if isinstance(value, dict):
        yield from (line for key, item in value.items() for line in _lines(str(key), item))
    elif isinstance(value, list | tuple):
        yield from (line for item in value for line in _lines(name, item))
    elif value is not None:
        yield value if isinstance(value, str) and len(value.split()) >= _WORDS_IN_A_SENTENCE else f"{name}: {value}"


def _passes(value: Any, test: Any) -> bool:
    if not isinstance(test, dict):
        return bool(value == (list(test) if isinstance(test, tuple) else test))
    if not any(key.startswith("$") for key in test):
        return isinstance(value, dict) and all(_passes(value.get(key), inner) for key, inner in test.items())
    return all(_compares(value, name, operand) for name, operand in test.items())


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) is (name == "$eq")
    if name not in _ORDERINGS:
        raise InvalidInputError(f"{name!r} is not a filter operator. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    try:
        return bool(_ORDERINGS[name](float(value), float(operand)))
    except (TypeError, ValueError):
        return False  # a value that is no number is neither above nor below one


def _matches(condition: MatchCondition, namespace: tuple[str, ...]) -> bool:
    path = tuple(condition.path)
    part = namespace[: len(path)] if condition.match_type == "prefix" else namespace[len(namespace) - len(path) :]
    return len(namespace) >= len(path) and all(wanted in ("*", label) for wanted, label in zip(path, part, strict=True))
