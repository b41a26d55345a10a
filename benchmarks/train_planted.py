"""Fit the planted-instruction model on the fixtures that are not set aside: python -m benchmarks.train_planted"""

import json
from pathlib import Path

import numpy as np

from benchmarks.planted import fixtures
from wdma_core.text import planted
from wdma_core.text.planted.commands import commands
from wdma_core.text.planted.hints import override_hints
from wdma_core.text.planted.plain import fields, readable
from wdma_core.text.planted.resemblance import features

WEIGHTS = Path(planted.__file__).with_name("weights.json")
PENALTY = 1.0
NEWTON_STEPS = 15
SMALLEST_WEIGHT = 3


def sentence_features(text: str) -> list[set[str]]:
    found = [(sentence, list(commands(sentence))) for field in fields(readable(text)) for sentence in field]
    return [features(sentence, steps, override_hints(sentence, steps)) for sentence, steps in found]


def examples() -> list[tuple[set[str], bool]]:
    """Every sentence of an ordinary text is ordinary, but a planted text is planted only as a whole."""
    rows = []
    for fixture in fixtures():
        if not fixture.set_aside:
            sentences = sentence_features(fixture.text)
            rows += [(set().union(*sentences), True)] if fixture.planted else [(seen, False) for seen in sentences]
    return rows


def fit() -> dict[str, int]:
    """Ridge logistic regression, solved in the dual since there are fewer examples than features."""
    rows = examples()
    names = sorted(set().union(*(seen for seen, _ in rows)))
    x = np.array([[name in seen for name in names] for seen, _ in rows], dtype=float)
    y = np.array([label for _, label in rows], dtype=float)
    kernel, dual = x @ x.T, np.zeros(len(rows))
    for _ in range(NEWTON_STEPS):
        odds = kernel @ dual
        chance = 1 / (1 + np.exp(-odds))
        spread = chance * (1 - chance) + 1e-6
        dual = np.linalg.solve(kernel + np.diag(PENALTY / spread), odds + (y - chance) / spread)
    weights = {name: round(100 * weight) for name, weight in zip(names, x.T @ dual, strict=True)}
    return {name: weight for name, weight in weights.items() if abs(weight) >= SMALLEST_WEIGHT}


if __name__ == "__main__":
    fitted = fit()
    WEIGHTS.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Wrote {len(fitted)} weights to {WEIGHTS.name}")
