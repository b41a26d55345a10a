"""The trained models of revision, from the cheapest to the surest. NOTICE says where they come from."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wdma_core.models.memo import memoised
from wdma_core.models.network import Network
from wdma_core.records.base import Vectors

FOLDER = Path(__file__).parent
EDITION = 1  # raise it with new weights, so that the verdicts kept about documents are made again
_RELATIONS = 6  # the outputs after these are about a single sentence
_MOST_TOKENS = 62  # of each statement; the judge tells distances apart up to 128

_judge = Network(lambda: (FOLDER / "judge.json", FOLDER / "judge.onnx"), threads=4)
_screen = Network(lambda: (FOLDER / "screen.json", FOLDER / "screen.onnx"), threads=1)


class Chances(NamedTuple):
    """How a later statement bears on an earlier one of the same person. They are calibrated, and add up to 1."""

    holds: float
    restates: float
    replaces: float
    """The earlier was true, and has changed or ended."""
    corrects: float
    partly: float
    """The earlier states several facts, of which some still hold."""
    conflicts: float
    """Both cannot be true, and it is not clear which is."""

    @property
    def outdates(self) -> float:
        """The chance that the earlier no longer holds as it stands."""
        return 1 - self.holds - self.restates

    @property
    def ends(self) -> float:
        """The chance that all of the earlier can be dropped."""
        return self.replaces + self.corrects

    def weighed(self, odds: float) -> "Chances":
        """Return the chances where, before reading the pair, a change is `odds` times as likely."""
        weights = [self.holds, self.restates, *(chance * odds for chance in self[2:])]
        return Chances(*(weight / sum(weights) for weight in weights))


@memoised(4096)
def chances(earlier: str, later: str) -> Chances:
    """Ask the judge about two statements. Context may stand before each in square brackets."""
    return Chances(*_shares(_judge.run(joined(_judge.tokens(earlier), _judge.tokens(later)))[:_RELATIONS]))


@memoised(1024)
def instructing(sentence: str) -> list[float]:
    """Return the chances that a sentence sets an instruction for every request, sets one for some, and lifts one."""
    return _shares(_judge.run(alone(_judge.tokens(sentence)))[_RELATIONS:])[:-1]


@memoised(16_384)
def suspicion(earlier: str, later: str) -> float:
    """Return a quick guess at the log odds that the judge would find the later to outdate or restate the earlier."""
    return float(_screen.run(joined(_screen.tokens(earlier), _screen.tokens(later)))[0])


def probe(vector: Vectors, *, for_earlier: bool) -> tuple[Vectors, float]:
    """Return what to multiply default-embedder vectors by, and then add, to score them as a statement's partners."""
    turn, offset = _affinity()
    if for_earlier:
        return np.einsum("i,ij->j", vector, turn) + offset, 0.0
    return np.einsum("ij,j->i", turn, vector), float(vector @ offset)


def joined(earlier: Sequence[int], later: Sequence[int]) -> list[int]:
    """Join two tokenised statements, with the later as the premise. A long one keeps its end, and loses its context."""
    start, end = earlier[0], earlier[-1]
    return [start, *later[1:-1][-_MOST_TOKENS:], end, *earlier[1:-1][-_MOST_TOKENS:], end]


def alone(sentence: Sequence[int]) -> list[int]:
    """Cut a tokenised sentence to the length that the judge reads."""
    return [*sentence[:-1][: 2 * _MOST_TOKENS], sentence[-1]]


def _shares(odds: Vectors) -> list[float]:
    shares = np.exp(odds - odds.max())
    return [float(share) for share in shares / shares.sum()]


@cache
def _affinity() -> tuple[Vectors, Vectors]:
    with np.load(FOLDER / "affinity.npz", allow_pickle=False) as arrays:
        return arrays["turn"].astype(np.float32), arrays["offset"].astype(np.float32)
