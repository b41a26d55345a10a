"""Look into JSON that may have any shape."""

from collections.abc import Mapping
from typing import Any

# Past the longest name that the core takes, so a clipped one is still refused.
_LONGEST_LABEL = 4000


def object_of(value: object) -> Mapping[str, Any]:
    """Return an object, or an empty one for anything else."""
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[Mapping[str, Any]]:
    """Return the objects of an array."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text_of(value: object) -> str:
    """Return a string, or an empty one for anything else."""
    return value if isinstance(value, str) else ""


def label_of(value: object) -> str | None:
    """Return a name or a number as text. It is clipped, since every row of a conversation repeats it."""
    return (str(value)[:_LONGEST_LABEL].strip() or None) if isinstance(value, str | int | float) else None
