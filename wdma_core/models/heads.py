"""Two linear models over a vector in the default model's space. `python -m benchmarks.train_recaps` fits them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from wdma_core.models import linear
from wdma_core.records.base import Vectors

WEIGHTS = Path(__file__).with_name("heads.npz")


class Recap(NamedTuple):
    """The chances that a request looks back over the user's own past."""

    of_everything: float
    of_a_subject: float


def consequence(sentence: Vectors) -> float:
    """Return the chance that a sentence tells of a formative event, such as a birth, a new job or a lost client."""
    return _chances("consequence", sentence)[0]


def recap(request: Vectors) -> Recap:
    """Tell whether a request asks for a recap."""
    return Recap(*_chances("recap", request)[:2])


def _chances(head: str, vector: Vectors) -> list[float]:
    weights = linear.shipped(WEIGHTS)[head]
    odds = np.exp(np.einsum("i,ij->j", vector, weights[:-1]) + weights[-1])
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances
