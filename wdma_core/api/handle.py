"""What every handle shares."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from wdma_core.errors import InvalidInputError
from wdma_core.influence.filters import compile_filter
from wdma_core.influence.search import Limits
from wdma_core.kernel import checks
from wdma_core.kernel.work import Access

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Handle:
    """A way into one owner's data. Making one does no I/O."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def __repr__(self) -> str:
        owner, *labels = self._access.scope
        named = [(owner.kind, owner.name), *zip(("agent", "project", "session"), labels, strict=True)]
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in named if value)})"


def twin(call: Callable[Arguments, Result]) -> Callable[Arguments, Coroutine[Any, Any, Result]]:
    """Return the async twin of a blocking call, which runs it off the event loop."""

    @wraps(call)
    async def in_thread(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.to_thread(call, *args, **kwargs)

    in_thread.__name__, in_thread.__doc__ = f"a{call.__name__}", f"Async twin of `{call.__name__}`."
    return in_thread


def checked_limits(where: object, since: object, until: object, exclude: object = ()) -> Limits:
    """Check the filters of `recall` and `list`."""
    limits = Limits(
        where=None if where is None or where == {} else compile_filter(where),
        since=None if since is None else checks.moment(since, "since"),
        until=None if until is None else checks.moment(until, "until", end_of_day=True),
        exclude=checks.ids(exclude, "exclude"),
    )
    if limits.since and limits.until and limits.since > limits.until:
        raise InvalidInputError("since= is after until=, so nothing could match. Swap them.")
    return limits
