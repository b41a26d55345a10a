"""Whose run this is."""

import sys
from collections.abc import Mapping

from langchain_core.runnables.config import ensure_config

from wdma_adapters.binding import checked_user

USER_KEY = "user_id"


def current_user(fixed: str | None, *places: object) -> str:
    """Return the fixed user, or else `user_id` from `places`, the graph's context or the run's config."""
    candidates = (_user_in(place) for place in (*places, _graph_context(), ensure_config().get("configurable")))
    user = fixed if fixed is not None else next((found for found in candidates if found is not None), None)
    return checked_user(user, f"Pass user=..., or give each call a {USER_KEY!r} in its context, config or inputs.")


def _user_in(place: object) -> object:
    return place.get(USER_KEY) if isinstance(place, Mapping) else getattr(place, USER_KEY, None)


def _graph_context() -> object:
    runtimes = sys.modules.get("langgraph.runtime")  # no graph can be running unless it is loaded
    if runtimes is None:
        return None
    try:
        return getattr(runtimes.get_runtime(), "context", None)
    except (RuntimeError, KeyError):  # outside any run, or in a run that is no graph
        return None
