"""Weigh the judge's word on a pair against all else that is known of it. `python -m benchmarks.train_odds` fits this.

Half of the judge's examples were changes. In a history few pairs are, and fewer still of those that share no subject.
"""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from wdma_core.conversation.classifier import words_of
from wdma_core.models import judge, linear
from wdma_core.records.base import Vectors
from wdma_core.records.roles import CHATTER, Role
from wdma_core.revision.pairing import Pair
from wdma_core.revision.statements import Statement
from wdma_core.text.languages import word_count
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.terms import terms_of

FILE = Path(__file__).with_name("odds.npz")
_LARGEST_CROWD = 64  # beliefs; few histories in training had more
_COMMON, _RAREST = 3, 9
_BRIEF = 8  # words
_WORTH_READING_ON, _OF_THE_SEQUEL, _NO_DOUBT = 0.5, 0.6, 0.3
_RIVALS, _UNRELATED = 6, 0.2
_LOOSE_AND_CLOSE, _BY_AFFINITY = (0.65, 0.82), (0.2, 2.5)  # affinities, and the factor at each
_LENIENCY, _TO_A_TASTE = (1.75, 0.7), (1.75, 0.5)  # with no crowd, and in the largest


class Crowd(NamedTuple):
    """What a pair has to stand out from."""

    beliefs: int
    pairs: Sequence[Pair]
    """All that were offered for the same message."""

    def size_for(self, pair: Pair) -> float:
        """Return a number from 0 to 1. A statement that answers another has no crowd to stand out from."""
        return 0 if pair.is_adjacent else math.log(min(max(self.beliefs - 1, 1), _LARGEST_CROWD), _LARGEST_CROWD)


def factor(pair: Pair, chances: judge.Chances, crowd: Crowd) -> float:
    """Return what to multiply the judge's odds of a change by."""
    plain = float(np.interp(pair.affinity, _LOOSE_AND_CLOSE, np.log(_BY_AFFINITY)))
    if pair.is_of_instructions:  # the histories of training have too few of these
        return math.exp(plain)
    chance = float(linear.chances(features(pair, chances, crowd), linear.shipped(FILE)["weights"]))
    fitted = linear.log_odds(chance) - linear.log_odds(chances.outdates)
    size, (old, new) = crowd.size_for(pair), (side.statement for side in pair[:2])
    doubt = _doubt_from_sequel(pair, chances) if chance >= _WORTH_READING_ON else 0
    fitted -= _OF_THE_SEQUEL * doubt
    is_plain = not new.sequel or (chance >= _WORTH_READING_ON and doubt < _NO_DOUBT)
    if is_plain and max(word_count(old.words), word_count(new.words)) <= _BRIEF:  # the judge's best ground
        return math.exp(max(fitted, size * plain))
    # In long, wordy histories the two together do better. But a person has many tastes that sound alike.
    share = 0 if pair.old.role is Role.PREFERENCE else size / 2
    return math.exp(share * plain + (1 - share) * fitted)


def leniency(pair: Pair, crowd: Crowd) -> float:
    """Return what the odds count for towards a dispute. False marks add up over a history, so a long one needs more."""
    ends = _TO_A_TASTE if pair.old.role is Role.PREFERENCE else _LENIENCY
    return 1.0 if pair.is_of_instructions else math.exp(np.interp(crowd.size_for(pair), (0, 1), np.log(ends)))


def features(pair: Pair, chances: judge.Chances, crowd: Crowd) -> Vectors:
    """Describe a pair by what each model says of it, what its sentences hold and which words only they share."""
    both = {pair.old.record.id, pair.new.record.id}
    others = [(side, each.affinity) for each in crowd.pairs for side in each[:2] if side.record.id not in both]
    holders = Counter(term for term, _ in {(t, side.record.id) for side, _ in others for t in side.statement.terms})
    old, new = _weights(pair.old.statement), _weights(pair.new.statement)
    shared = [weight / (1 + holders[term]) for term, weight in old.items() if term in new]
    rarest, is_taste = max(shared, default=0), pair.old.role is Role.PREFERENCE
    usual = fmean(sorted([_UNRELATED] * _RIVALS + [affinity for _, affinity in others])[-_RIVALS:])
    figures = [{term for term in each if term[0].isdigit()} for each in (old, new)]
    signs = [
        *(linear.log_odds(chances.outdates), judge.suspicion(*pair.texts), pair.affinity, usual),
        *(rarest, math.log1p(sum(shared)), is_taste, is_taste * rarest, is_taste and pair.new.role is Role.PREFERENCE),
        bool(figures[0] - figures[1] and figures[1] - figures[0]),
        *(pair.old.role is Role.SEQUEL, pair.new.role is Role.SEQUEL, pair.new.role in CHATTER),
        *(math.log1p(len(each)) for each in (old, new)),
        *(side.statement.points_back * (1 - rarest) for side in (pair.old, pair.new)),
    ]
    size = crowd.size_for(pair)
    return np.array([*signs, *(size * each for each in signs), size], np.float32)


def _doubt_from_sequel(pair: Pair, chances: judge.Chances) -> float:
    """Return the log odds that a short sentence loses by the next, as "They have landed!" does by "For a week"."""
    old, new = (side.statement for side in pair[:2])
    if not new.sequel or word_count(new.words) > 2 * _BRIEF:
        return 0
    read_on = judge.chances(old.text, f"{new.text} {new.sequel}")
    return max(0, linear.log_odds(chances.outdates) - linear.log_odds(read_on.outdates))


def _weights(statement: Statement) -> dict[str, float]:
    """Return each term with its rarity, from 0 to 1."""
    rarities = {term: entry(word).rarity for word in words_of(statement.words) for term in terms_of(word)}
    return {term: max(rarities.get(term, _RAREST) - _COMMON, 0) / (_RAREST - _COMMON) for term in statement.terms}
