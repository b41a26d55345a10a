"""The budget and the count of calls to the optional LLM, which all processes share through the ledger."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel

from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.safety import storable_json
from wdma_core.models.llm import Llm
from wdma_core.policy import Policy
from wdma_core.storage import settings

_SETTING = "llm_calls"
_MINUTE, _HOUR = 60, 3600


class Tally(BaseModel):
    """What has been asked. Calls cost money by the wall clock, whatever the store's own clock says."""

    calls: int = 0
    failures: int = 0
    reserved: dict[int, int] = {}
    """The calls of each recent minute, by the time at which it ends."""

    def of_last_hour(self) -> dict[int, int]:
        """Return the part of `reserved` that counts against the budget."""
        return {end: count for end, count in self.reserved.items() if end > time.time() - _HOUR}


def tally(runtime: Runtime) -> Tally:
    """Return the store's tally."""
    with runtime.ledger.database.reading() as connection:
        return Tally.model_validate_json(settings.get(connection, _SETTING) or "{}")


def has_budget(runtime: Runtime) -> bool:
    """Tell whether another call would be allowed now."""
    return _has_room(tally(runtime), runtime.policy)


def reserve(runtime: Runtime) -> bool:
    """Take one call out of the budget, if it has any left."""
    with _changing(runtime) as found:
        if has_room := _has_room(found, runtime.policy):
            found.reserved, end = found.of_last_hour(), (int(time.time()) // _MINUTE + 1) * _MINUTE
            found.reserved[end] = found.reserved.get(end, 0) + 1
    return has_room


def ask(runtime: Runtime, llm: Llm, prompt: str) -> str | None:
    """Make a call that was reserved, and count it. Return None if it fails."""
    with _changing(runtime) as found:
        found.calls += 1
    if (answer := llm.ask(prompt)) is None:
        with _changing(runtime) as found:
            found.failures += 1
    return answer


def as_data(value: object, policy: Policy) -> str:
    """Write users' words as one redacted line of JSON, with nothing that a model's chat template reads as a tag."""
    line = json.dumps(storable_json(value, policy), ensure_ascii=False)
    return "".join(json.dumps(each)[1:-1] if not each.isprintable() else each for each in line).replace("<", r"\u003c")


def _has_room(found: Tally, policy: Policy) -> bool:
    return sum(found.of_last_hour().values()) < policy.revision.llm_calls_per_hour


@contextmanager
def _changing(runtime: Runtime) -> Iterator[Tally]:
    with runtime.ledger.database.writing() as connection:
        yield (found := Tally.model_validate_json(settings.locked(connection, _SETTING, "{}")))
        settings.put(connection, _SETTING, found.model_dump_json())
