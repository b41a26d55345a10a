"""Lookup keys, which are stored beside a record's terms. They are part of the store's format."""

from datetime import datetime, timedelta
from typing import NewType

Key = NewType("Key", str)
"""Starts with '#', which no term does, and holds no space."""

ASKS = Key("#asks")
ALERT = Key("#alert")
FACT = Key("#fact")
LESSON = Key("#lesson")
PLAYBOOK = Key("#playbook")
OVERVIEW = Key("#overview")
TURN = Key("#turn")
WISH = Key("#wish")
NO_WORDS = "_"
"""The one term of a text that has only stop words, which keeps it searchable by its vector."""

_LONGEST_DATED = timedelta(days=31)


def is_key(term: str) -> bool:
    """Tell a lookup key from a term of the text."""
    return term[0] == "#"


def situation(name: str, *, is_sure: bool) -> Key:
    """Return the key of the critical memories that bear on a situation. Guesses are apart, so as to crowd none out."""
    return Key(f"#{'critical' if is_sure else 'grave'}:{name}")


def given(digest: str) -> Key:
    """Return the key of the memories to which the caller gave one `key=`."""
    return Key(f"#key:{digest}")


def is_given(term: str) -> bool:
    """Tell whether a term came from `given`."""
    return term.startswith(given(""))


def is_link(term: str) -> bool:
    """Tell whether a term says where a record belongs, and nothing of its words."""
    return term == WISH or term.startswith((given(""), answers("")))


def answers(id: str) -> Key:
    """Return the key of what the assistant said in answer to a message."""
    return Key(f"#answers:{id}")


def lesson_about(digest: str) -> Key:
    """Return the key of the lessons about one tool."""
    return Key(f"#lesson:{digest}")


def word(name: str) -> Key:
    """Return the key of something that a statement is about, though it is none of its terms."""
    return Key(f"#{name}")


def of_period(start: datetime, end: datetime) -> set[Key]:
    """Return the keys of a period's months and, up to a week, of its days. One longer than a month has none."""
    count = (end - start).days if end - start <= _LONGEST_DATED else 0
    days = [start + timedelta(days=n) for n in range(count)]
    return {Key(f"#m{day:%Y%m}") for day in days} | {Key(f"#d{day:%Y%m%d}") for day in days if count <= 7}


def is_day(key: Key) -> bool:
    """Tell a day from a month, among the keys of a period."""
    return key.startswith("#d")
