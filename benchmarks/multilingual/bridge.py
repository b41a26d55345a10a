"""Fit the matrix that turns the multilingual model's vectors towards the default model's, on English sentences."""

import numpy as np

from benchmarks.judge import examples
from benchmarks.multilingual import vectors
from benchmarks.relevance.histories import histories
from wdma_core.models.multilingual import BRIDGE

RIDGE = 0.02
"""Relative to the mean variance."""


def texts():
    chats = [each for each in histories() if not each.name.startswith("groups")]
    said = [row["text"] for each in chats for row in each.rows] + [ask.text for each in chats for ask in each.requests]
    said += [pair.earlier for pair in examples.tagged()] + [text for pair in examples.requests() for text in pair[:2]]
    return sorted(set(said))


def unbridged(some):
    rows = np.array([vectors.tokens(text).mean(axis=0) for text in some])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def fit(given, wanted):
    """Regression shrinks what it predicts poorly, such as names, so each axis is stretched back to its true spread."""
    spread = given.T @ given
    matrix = np.linalg.solve(spread + RIDGE * np.trace(spread) / len(spread) * np.eye(len(spread)), given.T @ wanted)
    predicted = given @ matrix
    variances, axes = np.linalg.eigh(predicted.T @ predicted)
    lost = np.square(wanted @ axes).sum(axis=0) / np.maximum(variances, 0.01 * variances.mean())
    return matrix @ (axes * np.sqrt(lost)) @ axes.T


def train():
    some = texts()
    np.save(BRIDGE, fit(unbridged(some), vectors.english(some)).astype(np.float16))
