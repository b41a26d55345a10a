"""A ledger that the first release wrote with a caller's own embedder.

To make it again, with that release's `wdma_core` first on the path: python -m tests.models.released
"""

from pathlib import Path

import numpy as np

from tests.helpers import hashed_words

LEDGER = Path(__file__).with_name("ledger.sqlite3")
FACTS = [
    "My puppy is a beagle called Otto.",
    "I live in Berlin.",
    "I am allergic to prawns.",
    "The car is due for its service in May.",
    "I play the oboe in an amateur orchestra.",
]


def crowded(texts):
    """As with many real models, even unrelated texts have a cosine of some 0.8."""
    rows = np.array(hashed_words(texts), np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return np.column_stack([rows, np.full(len(rows), 2)])
