"""When two messages count as the same thing again."""

from collections import defaultdict
from collections.abc import Sequence

_LEADERS_TRIED = 50


def is_same_again(one: Sequence[str], other: Sequence[str], overlap: float) -> bool:
    """Compare two lists of terms. Numbers are left out, since they differ from one occasion to the next."""
    first, second = ({term for term in terms if not term[0].isdigit()} for terms in (one, other))
    return bool(first) and len(first & second) >= overlap * len(first | second)


def grouped(texts: Sequence[Sequence[str]], overlap: float) -> list[list[int]]:
    """Group lists of terms around the first of each kind, and return their positions."""
    groups: dict[int, list[int]] = {}
    leaders: defaultdict[str, list[int]] = defaultdict(list)
    for position, terms in enumerate(texts):
        tried = (leader for term in terms for leader in leaders[term][-_LEADERS_TRIED:])
        leader = next((leader for leader in tried if is_same_again(texts[leader], terms, overlap)), position)
        groups.setdefault(leader, []).append(position)
        for term in terms if leader == position else ():
            leaders[term].append(position)
    return list(groups.values())
