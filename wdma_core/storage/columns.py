"""Records' rows as arrays, which is how a view takes them in and how a pack stores them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wdma_core.records.enums import Form, Source
from wdma_core.records.keys import is_key
from wdma_core.storage.postings import Run, run_of

Labels = tuple[str | None, str | None, str | None, str | None]
"""A session, a speaker, an agent and a project."""

ROW = np.dtype(
    [
        ("position", "<i4"),
        ("first_at", "<f8"),
        ("at", "<f8"),
        ("traits", "<i4"),
        ("term_count", "<i4"),
        ("length", "<f4"),
        ("belief", "?"),
        ("fact", "?"),
        ("from_user", "?"),
        ("labels", "<i4"),
    ]
)


class ViewRow(NamedTuple):
    """What a view takes from a record's row."""

    seq: int
    first_at: float
    at: float
    traits: int
    form: str
    source: str
    session: str | None
    speaker: str | None
    agent: str | None
    project: str | None
    terms: bytes


class Columns(NamedTuple):
    """Some rows, in order of position."""

    rows: NDArray[Any]
    """Of the type `ROW`, whose `labels` count into the list here."""
    labels: Sequence[Labels]
    postings: Run


def columns_of(rows: Sequence[ViewRow], base: int) -> Columns:
    """Turn rows, in order of `seq`, into arrays."""
    labels: dict[Labels, int] = {}
    terms = [row.terms.decode().split() for row in rows]
    values = [
        (
            *(row.seq - base, row.first_at, row.at, row.traits, len(own), len(own) - sum(map(is_key, own))),
            *(row.form == Form.BELIEF, row.form == Form.FACT, row.source == Source.USER),
            labels.setdefault((row.session, row.speaker, row.agent, row.project), len(labels)),
        )
        for row, own in zip(rows, terms, strict=True)
    ]
    return Columns(np.array(values, ROW), list(labels), run_of((row.seq - base for row in rows), terms))
