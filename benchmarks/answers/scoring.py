"""Score an answer against the right ones."""

import json
import string
from collections import Counter

from benchmarks.answers.asking import NoAnswerError, call

NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "‘’“”")
JUDGING = (
    "You are given a question, its right answers and an attempt, as JSON. Does the attempt say the same as one of the "
    "right answers, in any wording, and nothing that contradicts it? Reply with one word: yes or no."
)


def words(text):
    """As SQuAD compares answers: without case, punctuation or articles."""
    found = text.lower().translate(NO_PUNCTUATION).split()
    return [word for word in found if word not in ("a", "an", "the")] or found


def f1(attempt, answer):
    given, right = Counter(words(attempt)), Counter(words(answer))
    shared = (given & right).total()
    return shared and 2 * shared / (given.total() + right.total())


def contains(attempt, answer):
    return f" {' '.join(words(answer))} " in f" {' '.join(words(attempt))} "


def by_words(attempt, question):
    return {
        "Contains the answer": max(contains(attempt, answer) for answer in question.answers),
        "Token F1": max(f1(attempt, answer) for answer in question.answers),
    }


def by_judge(judge, attempt, question):
    case = {"question": question.text, "right answers": question.answers, "attempt": attempt}
    verdict = call(judge, [("system", JUDGING), ("user", json.dumps(case, ensure_ascii=False))]).text
    if (first := words(verdict)[:1]) not in (["yes"], ["no"]):
        raise NoAnswerError(f"neither yes nor no: {verdict!r}")
    return {"Judged right": first == ["yes"]}
