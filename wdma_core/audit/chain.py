"""Each owner's traces form a hash chain: a trace holds the hash of the one before it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

TRACE_FORMAT = 1
_HASH_IN_ID = 12


class Link(NamedTuple):
    """A place in a chain. Number 0, with no hash, is its start."""

    number: int
    hash: str

    @property
    def trace_id(self) -> str:
        """The id that callers see."""
        return f"{self.number}-{self.hash[:_HASH_IN_ID]}"


def canonical(value: Mapping[str, Any]) -> str:
    """Write RFC 8785 JSON. Traces have ASCII keys and no floats, and for those the standard encoder conforms."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False)


def thousandths(value: float) -> int:
    """Return the form in which a trace holds a fraction."""
    return round(value * 1000)


def rows_in_thousandths(rows: Sequence[Sequence[float]]) -> list[list[int]]:
    """Do the same for a table at once, as a recall has some hundreds of fractions."""
    whole: list[list[int]] = np.rint(np.array(rows) * 1000).astype(int).tolist()
    return whole


def extend(head: Link, owner: str, fields: Mapping[str, Any]) -> tuple[Link, str]:
    """Return the next link of a chain, and the body that it is the hash of."""
    place = {"format": TRACE_FORMAT, "owner": owner, "number": head.number + 1, "previous": head.hash}
    body = canonical({**fields, **place})
    return Link(head.number + 1, _hash(body)), body


def first_fault(
    rows: Iterable[tuple[int, str, str]], owner: str, anchor: Link, head: Link, witnessed: Link | None = None
) -> tuple[int, str] | None:
    """Walk (number, hash, body) from `anchor` to `head`. Return the first bad trace's number and what is wrong.

    `witnessed` is a head that was exported earlier, which the chain must still pass through.
    """
    last = anchor
    for number, stored_hash, body in rows:
        if number > head.number:
            break  # written after the walk began
        if number != last.number + 1:
            return last.number + 1, "was removed"
        if fault := _fault_in(body, stored_hash, owner, last):
            return number, fault
        last = Link(number, stored_hash)
        if witnessed and witnessed.number == number and witnessed != last:
            return number, "differs from the exported head, so the chain was rewritten"
    if last.number < max(head.number, witnessed.number if witnessed else 0):
        return last.number + 1, "was removed"
    if witnessed and witnessed.number == anchor.number and witnessed != anchor:
        return anchor.number, "differs from the exported head, so the chain was rewritten"
    return None if last == head else (last.number, "was edited")


def _fault_in(body: str, stored_hash: str, owner: str, previous: Link) -> str | None:
    if not isinstance(body, str) or _hash(body) != stored_hash:
        return "was edited"
    try:
        fields = json.loads(body)
        place = fields["owner"], fields["number"], fields["previous"]
    except (ValueError, KeyError, TypeError):
        return "was edited"
    if place[:2] != (owner, previous.number + 1):
        return "is out of order"
    return None if place[2] == previous.hash else "does not follow from the trace before it, so one of them was edited"


def _hash(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()
