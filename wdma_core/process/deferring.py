"""Keep slow calls out of transactions.

A step that needs a model, a server or a caller's function asks for the answer here. It gets a stand-in, and its
transaction is rolled back. The answers are then fetched while nobody waits, and the step runs again with them. So a
step must change nothing but the ledger, and leave the rest to `Work.after_commit`.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_MOST_ROUNDS = 64


class NoStandIn(Enum):
    """For an answer without which the step cannot go on."""

    STOP = auto()


class _Unanswered(BaseException):
    """Ends a round. No handler of a step's own errors may catch it."""


@dataclass
class _Questions:
    answers: dict[Hashable, Any] = field(default_factory=dict)
    open: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)


class _Running(threading.local):
    questions: _Questions | None = None


_running = _Running()


def ask(key: Hashable, fetch: Callable[[], Answer], meanwhile: Answer | NoStandIn = NoStandIn.STOP) -> Answer:
    """Return what `fetch` gives. Within a step that may be `meanwhile`, in a round whose results are thrown away."""
    if (questions := _running.questions) is None:
        return fetch()
    if key in questions.answers:
        answer: Answer = questions.answers[key]
        return answer
    questions.open[key] = fetch
    if isinstance(meanwhile, NoStandIn):
        raise _Unanswered
    return meanwhile


def confirm() -> None:
    """End the round if it has used a stand-in."""
    if _running.questions and _running.questions.open:
        raise _Unanswered


def until_answered(transaction: Callable[[], Answer]) -> Answer:
    """Run a transaction, which calls `confirm` before it commits, until it has had every answer."""
    questions = _Questions()
    for _ in range(_MOST_ROUNDS):
        try:
            _running.questions = questions
            return transaction()
        except (Exception, _Unanswered):
            if not questions.open:  # or else a stand-in may have caused the error
                raise
        finally:
            _running.questions = None
        questions.answers |= {key: fetch() for key, fetch in questions.open.items()}
        questions.open.clear()
    return transaction()  # other writers keep changing the questions, and the caller must still get a result
