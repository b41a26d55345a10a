"""Lookup keys, which are stored beside a record's terms. They are part of the store's format."""

ASKS = "#asks"
ALERT = "#alert"
LESSON = "#lesson"
PLAYBOOK = "#playbook"
OVERVIEW = "#overview"
TURN = "#turn"
WISH = "#wish"
NO_WORDS = "_"
"""The one term of a text that has only stop words, which keeps it searchable by its vector."""


def situation(name: str, *, is_sure: bool) -> str:
    """The key of the critical memories that bear on a situation. Guesses are apart, so as to crowd none out."""
    return f"#{'critical' if is_sure else 'grave'}:{name}"


def given(digest: str) -> str:
    """The key of the memories to which the caller gave one `key=`."""
    return f"#key:{digest}"


def is_given(term: str) -> bool:
    """Tell whether a term came from `given`."""
    return term.startswith(given(""))


def is_link(term: str) -> bool:
    """Tell whether a term says where a record belongs, and nothing of its words."""
    return term == WISH or term.startswith((given(""), answers("")))


def answers(id: str) -> str:
    """The key of what the assistant said in answer to a message."""
    return f"#answers:{id}"


def lesson_about(digest: str) -> str:
    """The key of the lessons about one tool."""
    return f"#lesson:{digest}"
