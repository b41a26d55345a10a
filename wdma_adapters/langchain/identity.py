"""Whose run this is, and which of its inputs are their words."""

import sys
from collections.abc import Mapping
from typing import Any

from langchain_core.runnables.config import ensure_config

from wdma_adapters.binding import checked_user
from wdma_core import InvalidInputError

RUN_KEYS = (_USER_KEY, _TIMEZONE_KEY) = ("user_id", "timezone")
USUAL_INPUTS = ("input", "question", "query")
_TOOL_NODE = "tools:"


def current_user(fixed: str | None, *places: object, config: Mapping[str, Any] | None = None) -> str:
    """Return the fixed user, or else `user_id` from `places`, the graph's context or the run's config."""
    user = fixed if fixed is not None else _setting(_USER_KEY, places, config)
    return checked_user(user, f"Pass user=..., or give each call a {_USER_KEY!r} in its context, config or inputs.")


def current_timezone(*places: object, config: Mapping[str, Any] | None = None) -> Any:
    """Return the `timezone` that this run was given, wherever a user may be."""
    return _setting(_TIMEZONE_KEY, places, config)


def is_inside_a_tool(config: Mapping[str, Any], *, nested: bool = False) -> bool:
    """Tell whether a graph's tool node is running this, or with `nested`, a graph within it."""
    nodes = str(config.get("configurable", {}).get("checkpoint_ns", "")).split("|")
    return any(node.startswith(_TOOL_NODE) for node in nodes[: -1 if nested else None])


def pick(values: Mapping[str, Any], key: str | None, usual: tuple[str, ...], setting: str) -> Any:
    """Return the value under `key`, or else the only one or the one under a usual name."""
    if key is None:
        key = next(iter(values)) if len(values) == 1 else next((name for name in usual if name in values), None)
    if key is None or key not in values:
        raise InvalidInputError(f"WDMA cannot tell which of {sorted(values)} to remember. Set {setting}= to one.")
    return values[key]


def _setting(key: str, places: tuple[object, ...], config: Mapping[str, Any] | None) -> Any:
    everywhere = (*places, _graph_context(), (config or ensure_config()).get("configurable"))
    found = (place.get(key) if isinstance(place, Mapping) else getattr(place, key, None) for place in everywhere)
    return next((value for value in found if value is not None), None)


def _graph_context() -> object:
    runtimes = sys.modules.get("langgraph.runtime")  # no graph can be running unless it is loaded
    if runtimes is None:
        return None
    try:
        return getattr(runtimes.get_runtime(), "context", None)
    except (RuntimeError, KeyError):  # outside any run, or in a run that is no graph
        return None
