"""Read each public set as histories with questions and their right answers."""

import json
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from benchmarks import public_sets


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[str]


@dataclass(frozen=True)
class History:
    rows: list[dict]
    questions: list[Question]
    now: datetime


def history(rows, asked, now=None):
    """`asked` pairs each question with its answer, or with a list of answers of which any is right."""
    rows = sorted(rows, key=lambda row: row["at"])
    questions = [
        Question(text, [str(each) for each in (answer if isinstance(answer, list) else [answer])])
        for text, answer in asked
    ]
    return History(rows, questions, max(now, rows[-1]["at"]) if now else public_sets.day_after(rows))


def locomo(sample):
    asked = [(each["question"], each["answer"]) for each in sample["qa"] if each["category"] != public_sets.ADVERSARIAL]
    return history(public_sets.locomo_rows(sample).values(), asked)


def longmemeval(sample):
    def time(text):
        return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)

    rows = [
        {"text": turn["content"], "source": turn["role"], "session": str(number), "at": time(date)}
        for number, (date, turns) in enumerate(zip(sample["haystack_dates"], sample["haystack_sessions"], strict=True))
        for turn in turns
        if turn["content"].strip()
    ]
    return history(rows, [(sample["question"], sample["answer"])], time(sample["question_date"]))


def facts(sample):
    return history(public_sets.facts_rows(sample), zip(sample["questions"], sample["answers"], strict=True))


def changes(sample):
    asked = [(probe["query"], probe["answer"]) for probe in sample["probes"] if "answer" in probe]
    return history(public_sets.changes_rows(sample), asked)


SETS = {each.__name__: each for each in (locomo, longmemeval, facts, changes)}


def read(name, path):
    try:
        histories = [SETS[name](sample) for sample in json.loads(path.read_bytes())]
    except (OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise SystemExit(f"{path} cannot be read as {name}: {type(error).__name__}: {error}") from error
    if not any(each.questions for each in histories):
        raise SystemExit(f"{path} holds no question with an answer.")
    return histories


def sampled(histories, count, seed):
    """Keep `count` questions, and the histories that they ask about. A larger sample holds every smaller one."""
    places = [(h, q) for h, each in enumerate(histories) for q in range(len(each.questions))]
    random.Random(seed).shuffle(places)
    kept = set(places[:count])
    thinned = [
        replace(each, questions=[question for q, question in enumerate(each.questions) if (h, q) in kept])
        for h, each in enumerate(histories)
    ]
    return [each for each in thinned if each.questions]
