"""Check what callers pass, before anything is written. The limits are far above real use."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import MAXYEAR, UTC, date, datetime, timedelta
from enum import StrEnum
from itertools import islice
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wdma_core.errors import InvalidInputError

Choice = TypeVar("Choice", bound=StrEnum)

MAX_TEXT = 1_000_000
MAX_QUERY = 100_000
MAX_LABEL = 2_000
MAX_BATCH = 100_000
MAX_METADATA = 100_000
MAX_METADATA_DEPTH = 16
MAX_JSON = 50_000_000
MAX_BUDGET = 10_000_000
_EARLIEST_YEAR = 1000
_LONGEST_PERIOD = timedelta(days=36_525)
_CLOCK_SKEW = timedelta(days=2)


def text(value: object, name: str = "text", limit: int = MAX_TEXT) -> str:
    """Return text that can be stored. A lone surrogate, which no encoding can hold, becomes U+FFFD."""
    if not isinstance(value, str):
        raise InvalidInputError(f"{name} must be a str, not {type(value).__name__}.")
    if len(value) > limit:
        raise InvalidInputError(f"{name} has {len(value):,} characters, and the limit is {limit:,}. Split it.")
    return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def owner_name(value: object, name: str = "user") -> str:
    """Return an id exactly as given, whatever characters it holds."""
    if not isinstance(value, str) or not value.strip():
        found = "empty" if isinstance(value, str) else type(value).__name__
        raise InvalidInputError(f"{name} must be a non-empty str, not {found}. There is no shared default {name}.")
    text(value, name, MAX_LABEL)
    return value


def label(value: object, name: str) -> str | None:
    """Return an optional short name, such as a session or an origin."""
    if value is None:
        return None
    checked = text(value, name, MAX_LABEL)
    if checked != value or "\0" in checked or not checked:
        raise InvalidInputError(f"{name} must be None or non-empty text with no NUL and no lone surrogate.")
    return checked


def query(value: object) -> str:
    """Return a question. A blank one is refused, since it is more likely a slip than a wish for nothing."""
    checked = text(value, "query", MAX_QUERY)
    if not checked.strip():
        raise InvalidInputError("query is empty. To see memories without asking anything, use list().")
    return checked


def flag(value: object, name: str) -> bool:
    """Return True or False, and nothing that merely counts as one."""
    if not isinstance(value, bool):
        raise InvalidInputError(f"{name} must be True or False, not {type(value).__name__}.")
    return value


def batch(value: object, name: str) -> list[Any]:
    """Return the entries of an iterable, without reading an endless one to its end."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(value).__name__}.")
    if len(entries := list(islice(value, MAX_BATCH + 1))) > MAX_BATCH:
        raise InvalidInputError(f"{name} has more than {MAX_BATCH:,} entries. Send them in several calls.")
    return entries


def ids(value: object, name: str) -> list[str]:
    """Return a list of ids."""
    return [label(id, f"Each id in {name}") or "" for id in batch(value, name)]


def json_object(value: object, name: str) -> dict[str, Any]:
    """Return a copy of a dict that is JSON data all through."""
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"{name} must be a dict, not {type(value).__name__}.")
    try:
        written = json.dumps(dict(value), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{name} must hold only JSON data: {error}.") from None
    copy: dict[str, Any] = json.loads(text(written, name, MAX_JSON))
    nesting(copy, name)
    return copy


def choice(value: object, kind: type[Choice], name: str) -> Choice:
    """Return the member of an enum that a caller named."""
    if isinstance(value, str) and value in kind._value2member_map_:
        return kind(value)
    raise InvalidInputError(f"{name} must be one of {', '.join(kind)}, not {repr(value)[:80]}.")


def count(value: object, name: str, *, least: int = 0, most: int = MAX_BUDGET) -> int:
    """Return a whole number within bounds."""
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise InvalidInputError(f"{name} must be a whole number from {least} to {most:,}, not {repr(value)[:80]}.")
    return value


def moment(value: object, name: str, *, end_of_day: bool = False) -> datetime:
    """Return an aware time from a datetime, a date or ISO 8601 text. A naive one is taken as UTC."""
    if isinstance(value, str):
        try:
            value = date.fromisoformat(value) if is_day(value) else datetime.fromisoformat(value)
        except ValueError:
            raise InvalidInputError(f"{name} must be ISO 8601, such as 2025-01-31T09:30, not {value!r:.80}.") from None
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, datetime.max.time() if end_of_day else datetime.min.time())
    if not isinstance(value, datetime):
        raise InvalidInputError(f"{name} must be a datetime, a date or ISO 8601 text, not {type(value).__name__}.")
    if not _EARLIEST_YEAR <= value.year <= MAXYEAR - _EARLIEST_YEAR:
        raise InvalidInputError(f"{name} is in the year {value.year}, which is out of range.")
    offset = value.utcoffset()
    if offset is None:
        return value.replace(tzinfo=UTC)
    return value.astimezone(UTC) if offset.seconds % 60 or offset.microseconds else value


def zone(value: object) -> ZoneInfo | None:
    """Return the time zone of an IANA name."""
    if value is None or isinstance(value, ZoneInfo):
        return value
    try:
        return ZoneInfo(text(value, "timezone", MAX_LABEL))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInputError(f"timezone must be an IANA name, such as Europe/Lisbon, not {value!r:.60}.") from None


def is_day(value: object) -> bool:
    """Tell whether a time that a caller gave names only a day."""
    if isinstance(value, str):
        return len(value) <= len("2025-01-31")
    return isinstance(value, date) and not isinstance(value, datetime)


def period(value: object, name: str) -> timedelta | None:
    """Return an optional length of time."""
    if value is not None and not (isinstance(value, timedelta) and abs(value) <= _LONGEST_PERIOD):
        raise InvalidInputError(f"{name} must be a timedelta of at most 100 years, not {repr(value)[:80]}.")
    return value


def event_time(value: object, now: datetime) -> datetime:
    """Return when something was said."""
    at = moment(value, "at")
    if at > now + _CLOCK_SKEW:
        raise InvalidInputError(
            f"at={at.isoformat()} is in the future (it is now {now:%Y-%m-%d %H:%M %Z}). "
            "It is when the text was said; put a future date in the text itself."
        )
    return at


def metadata(value: object, *, may_have_operators: bool = False) -> dict[str, Any]:
    """Return a deep copy of metadata that will come back as it went in."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"metadata must be a dict, not {type(value).__name__}.")
    copy: dict[str, Any] = _MetadataWalk(may_have_operators=may_have_operators).copy(value, "metadata", 0)
    return copy


class _MetadataWalk:
    def __init__(self, *, may_have_operators: bool) -> None:
        self._may_have_operators = may_have_operators
        self._room = MAX_METADATA

    def copy(self, value: object, path: str, depth: int) -> Any:
        self._room -= len(value) + 1 if isinstance(value, str) else 1
        if self._room < 0:
            raise InvalidInputError(f"metadata is over the limit of {MAX_METADATA:,} characters and values.")
        if depth > MAX_METADATA_DEPTH:
            raise InvalidInputError(f"metadata is nested more than {MAX_METADATA_DEPTH} deep, or contains itself.")
        if isinstance(value, Mapping):
            return {self._key(k, path): self.copy(v, f"{path}[{k!r:.40}]", depth + 1) for k, v in value.items()}
        if isinstance(value, list):
            return [self.copy(item, path, depth + 1) for item in value]
        if isinstance(value, str) and text(value) != value:
            raise InvalidInputError(f"{path} holds a lone surrogate, which cannot be stored. Remove it.")
        if (isinstance(value, float) and not math.isfinite(value)) or (isinstance(value, int) and abs(value) > 1e300):
            raise InvalidInputError(f"{path} is a number that JSON cannot hold. Use None or text.")
        if value is None or isinstance(value, str | int | float | date):
            return value
        raise InvalidInputError(
            f"{path} is a {type(value).__name__}, which would not come back as it went in. "
            "Use text, numbers, booleans, None, dates, lists and dicts."
        )

    def _key(self, key: object, path: str) -> str:
        if not isinstance(key, str) or (key.startswith("$") and not self._may_have_operators):
            raise InvalidInputError(f"{path} has the key {key!r:.40}. Keys are text, and '$' starts an operator.")
        return str(self.copy(key, path, 0))


def nesting(value: object, name: str, most: int = 64) -> None:
    """Refuse a JSON value that is too deep to walk."""
    level = [value]
    for _ in range(most):
        level = [
            item
            for node in level
            if isinstance(node, dict | list)
            for item in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return
    raise InvalidInputError(f"{name} is nested more than {most} deep.")
