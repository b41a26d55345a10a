"""What all record types share."""

from datetime import date, datetime, tzinfo
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Vectors = NDArray[np.float32]
"""One unit vector, or a matrix with one in each row."""

Time = datetime | date | str
"""A time as callers may give it: ISO 8601 text will do, and a naive one is UTC."""

Window = tuple[datetime, datetime]
"""A start and an end."""


class Frozen(BaseModel):
    """An immutable value. A field's docstring is its reference entry."""

    model_config = ConfigDict(frozen=True, defer_build=True, cache_strings="keys")  # cached values outlive erasure

    def but(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        if not changes.keys() <= self.__dict__.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(changes.keys() - self.__dict__.keys())!r}.")
        return self.model_copy(update=changes)


def local(at: datetime, zone: tzinfo | None) -> datetime:
    """Return a time as the user's clock showed it. With no zone, one that names its offset keeps it."""
    return at if zone is None and at.utcoffset() else at.astimezone(zone)
