"""Small linear models that weigh what the larger ones say. The last weight of each is its intercept."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from wdma_core.records.base import Vectors

_SUREST = 0.999


def chances(rows: Vectors, weights: Vectors) -> Vectors:
    """Return a chance for each row."""
    found: Vectors = (1 + np.tanh((rows @ weights[:-1] + weights[-1]) / 2)) / 2
    return found


def log_odds(chance: float) -> float:
    """Return a chance as a feature. No model is trusted to be surer than 999 to 1."""
    bounded = min(max(chance, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded))


@cache
def shipped(file: Path) -> dict[str, Vectors]:
    """Return the arrays that training wrote."""
    with np.load(file, allow_pickle=False) as arrays:
        return {name: each.astype(np.float32) for name, each in arrays.items()}
