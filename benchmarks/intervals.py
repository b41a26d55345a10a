"""How far a figure may be from that of a much larger sample."""

import math
from statistics import fmean

import numpy as np


def interval(values):
    """The Wilson interval, at 95%."""
    share, spread = fmean(values), 1.96**2 / len(values)
    half = math.sqrt(share * (1 - share) * spread + spread**2 / 4) / (1 + spread)
    centre = (share + spread / 2) / (1 + spread)
    return max(0, centre - half), min(1, centre + half)


def bootstrap(values):
    """The percentile interval of the mean, at 95%, from seeded resamples."""
    rng, values = np.random.default_rng(0), np.array(values)
    return tuple(np.quantile([rng.choice(values, len(values)).mean() for _ in range(2000)], [0.025, 0.975]))
