"""Fit what tells a formative event from a passing one, and a recap from other requests.

python -m benchmarks.train_recaps

Both are logistic regressions over a text's vector, on model-written, model-labelled examples. It prints how each does
in five folds.
"""

import numpy as np

from benchmarks.relevance.histories import DATA, histories
from wdma_core.models import heads
from wdma_core.models.embedder import default_embedder

FOLDS, STEPS, RATE, PENALTY = 5, 400, 2.0, 2e-4


def examples(name):
    sections = (each.partition("]\n") for each in (DATA / "recaps" / f"{name}.txt").read_text("utf-8").split("[")[1:])
    return {label: lines.splitlines() for label, _, lines in sections}


def fit(vectors, labels):
    """Return a row of weights for each input, and last the intercepts."""
    rows, targets = np.column_stack([vectors, np.ones(len(vectors))]), np.eye(labels.max() + 1)[labels]
    shares = np.bincount(labels)[labels] ** -0.5  # a rare class counts for more, though not for as much
    weights, speed = np.zeros((rows.shape[1], targets.shape[1])), 0
    for _ in range(STEPS):
        odds = np.exp(rows @ weights)
        errors = (odds / odds.sum(axis=1, keepdims=True) - targets) * (shares / shares.sum())[:, None]
        speed = 0.9 * speed + rows.T @ errors + PENALTY * weights
        weights -= RATE * speed
    return weights.astype(np.float32)


def trained(groups):
    labels = np.repeat(range(len(groups)), [len(texts) for texts in groups.values()])
    vectors = default_embedder().embed([text for texts in groups.values() for text in texts])
    folds, guesses = np.arange(len(labels)) % FOLDS, np.zeros_like(labels)
    for fold in range(FOLDS):
        weights = fit(vectors[folds != fold], labels[folds != fold])
        guesses[folds == fold] = (vectors[folds == fold] @ weights[:-1] + weights[-1]).argmax(axis=1)
    for number, name in enumerate(groups):
        taken_for = np.bincount(guesses[labels == number], minlength=len(groups)).tolist()
        print(f"{name}, taken for: {dict(zip(groups, taken_for, strict=True))}")
    return fit(vectors, labels)


if __name__ == "__main__":
    said, asked = examples("consequence"), examples("requests")
    ordinary = [request for history in histories() for request in history.requests]
    # A request is sometimes taken for a statement, and one about somebody's life must not pass for an event in it.
    said["passing"] += sorted({each.text for each in ordinary if each.kind in ("talk", "task")})[::3]
    said["passing"] += [*asked["everything"], *asked["subject"]][::2]
    asked["other"] += sorted({each.text for each in ordinary})
    np.savez(heads.WEIGHTS, consequence=trained(said), recap=trained(asked))
