"""Fit the weights that turn the judge's word on a pair into the chance of a change, for a history of any length.

    python -m benchmarks.train_odds    # about twenty minutes, after the judge and the roles

It plays data/changes and some files of pairs, none of which trained the judge, and notes each pair that is judged. It
prints changes noticed and false marks in five folds, for the judge alone and with the weights.
"""

import tempfile
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks import logistic
from benchmarks.changes import lives
from benchmarks.judge.examples import listed
from benchmarks.pairs import END, QUIET, START
from wdma_core import MemoryStore
from wdma_core.models import judge, linear
from wdma_core.revision import findings, odds

PAIRS = ("calibration", "set_aside", "plain_set_aside", "oblique_set_aside")
RIDGE, FOLDS = 4, 5


class Row(NamedTuple):
    features: np.ndarray
    is_change: bool
    by_the_judge: float
    fold: int
    is_of_a_life: bool


def judged_in(memory, rows):
    """Return the pairs that the judge is asked about, each with its features. Nothing is marked."""
    with patch.object(findings, "judged", return_value=[]) as asked:
        for row in rows:
            memory.remember(**row)
    calls = (call.args for call in asked.call_args_list if not call.args[0].is_of_instructions)
    return [(pair, odds.features(pair, judge.chances(*pair.texts), crowd)) for pair, _, crowd in calls]


def of_lives(store):
    for number, life in enumerate(lives()):
        for pair, features in judged_in(store.memory(life.name), life.rows):
            # Beside a tagged sentence, one of the same message often says the same, and is left unlabelled.
            if (is_change := life.outdates(pair)) or not life.outdates(pair, anywhere=True):
                yield Row(features, is_change, judge.chances(*pair.texts).outdates, number % FOLDS, True)


def of_pairs(store):
    for number, each in enumerate(listed(*PAIRS)):
        rows = [{"text": each.earlier, "at": START}, {"text": each.later}]
        found = [(judge.chances(*pair.texts).outdates, row) for pair, row in judged_in(store.memory(str(number)), rows)]
        # Which sentence of a message makes its change is not labelled.
        for chance, features in sorted(found, key=lambda own: -own[0])[: 1 if each.is_change else None]:
            yield Row(features, each.is_change, chance, number % FOLDS, False)


def report(name, chances, is_change):
    counts = (f"{(chances[is_change] >= p).sum()}/{(chances[~is_change] >= p).sum()}" for p in (0.5, 0.7, 0.9, 0.95))
    print(f"{name}, of {is_change.sum()} changes, from 0.5, 0.7, 0.9 and 0.95:", *counts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder, clock=lambda: END, policy=QUIET) as store:
        rows, is_change, alone, fold, is_of_a_life = map(np.array, zip(*of_lives(store), *of_pairs(store), strict=True))
    weighed = np.zeros(len(rows))
    for held in (fold == n for n in range(FOLDS)):
        weighed[held] = linear.chances(rows[held], logistic.fit(rows[~held], is_change[~held], ridge=RIDGE))
    for name, own in (("Lives", is_of_a_life), ("Pairs", ~is_of_a_life)):
        report(f"{name}, the judge alone", alone[own], is_change[own])
        report(f"{name}, weighed", weighed[own], is_change[own])
    np.savez(odds.FILE, weights=logistic.fit(rows, is_change, ridge=RIDGE))
