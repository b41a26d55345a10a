"""Fit the classifiers of critical statements, and write them into the package.

python -m benchmarks.train_critical

It is ridge regression on model-labelled examples. How far the vector counts is chosen by leave-one-out error.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wdma_core import critical
from wdma_core.critical.classifier import GRADES, Basis, Classifier, evidence
from wdma_core.critical.words import situations, word_hits
from wdma_core.models.embedder import default_embedder
from wdma_core.text.assertions import statements
from wdma_core.text.terms import terms_of

DATA = Path(__file__).parent / "data" / "critical"
WORD_PENALTY = 10.0
VECTOR_PENALTIES = (1.0, 2.0, 4.0, 16.0, 1e6)


class Example(NamedTuple):
    text: str
    labels: frozenset[str]


def examples(name):
    groups = tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8")).items()
    return [Example(text, frozenset(heading.split())) for heading, lines in groups for text in lines.splitlines()]


def fit(embed, *, with_words=True):
    """Embed the examples and fit the classifiers to them."""

    def ridge(vectors, words, labels):
        return solved(vectors, np.array(words) * with_words, labels)

    requests, said = examples("requests"), examples("statements")
    request_vectors, said_vectors = (embed([text for text, _ in group]) for group in (requests, said))
    critical = [n for n, example in enumerate(said) if "ordinary" not in example.labels]
    return Classifier(
        asked=ridge(
            request_vectors,
            [word_hits(terms_of(text), "asked") for text, _ in requests],
            [[name in labels for name in situations()] for _, labels in requests],
        ),
        stated=ridge(
            said_vectors[critical],
            [word_hits(terms_of(said[n].text), "stated") for n in critical],
            [[name in said[n].labels for name in situations()] for n in critical],
        ),
        graded=ridge(
            said_vectors,
            [evidence(statements(text)) for text, _ in said],
            [[grade in labels for grade in GRADES] for _, labels in said],
        ),
    )


def solved(vectors, words, labels):
    """Solve in the dual form, whose cost does not grow with the embedder's dimension."""
    raw = (vectors.astype(float), np.array(words, dtype=float), np.array(labels, dtype=float))
    means = [block.mean(axis=0) for block in raw]
    dense, sparse, targets = (block - mean for block, mean in zip(raw, means, strict=True))
    # Some models crowd all text into a narrow cone, so penalties are relative to the spread of the examples.
    spread = max(float(np.square(dense).sum(axis=1).mean()), 1e-9)
    dense_kernel, rest = dense @ dense.T / spread, sparse @ sparse.T / WORD_PENALTY + np.eye(len(dense))

    def solve(penalty):
        inverse = np.linalg.inv(dense_kernel / penalty + rest)
        dual = inverse @ targets
        left_out_error = float(np.square(dual / (inverse.diagonal() - 1 / len(dual))[:, None]).mean())
        return left_out_error, np.vstack([dense.T @ dual / (spread * penalty), sparse.T @ dual / WORD_PENALTY])

    _, weights = min(map(solve, VECTOR_PENALTIES), key=lambda solved: solved[0])
    intercept = means[2] - np.concatenate(means[:2]) @ weights
    return np.vstack([weights, intercept]).astype(np.float32)


def by_words():
    return Classifier(*(weights[1:] for weights in fit(lambda texts: np.zeros((len(texts), 1), np.float32))))


def save(basis, fitted):
    np.savez(Path(critical.__file__).with_name(basis.value), **fitted._asdict())


if __name__ == "__main__":
    save(Basis.BOTH, fit(default_embedder().embed))
    save(Basis.WORDS, by_words())
