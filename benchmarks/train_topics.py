"""Fit the weights that say what a topic covers, to the model-labelled sentences in data/topics.txt.

    python -m benchmarks.train_topics    # about five minutes, after the judge

It first holds out a quarter of the topics, and prints the figures for those.
"""

import random
from functools import cache

import numpy as np

from benchmarks import logistic
from benchmarks.judge.examples import DATA
from wdma_core.conversation import coverage
from wdma_core.models import linear
from wdma_core.models.embedder import default_embedder

RIDGE, STRANGERS, HELD_OUT_EVERY = 0.03, 6, 4

embed = cache(default_embedder().token_vectors)


def scenarios():
    """Return each topic with its sentences, and whether it covers each."""
    blocks = (each.splitlines() for each in (DATA / "topics.txt").read_text(encoding="utf-8").strip().split("\n\n"))
    return [(topic[2:], {line[2:]: line[0] == "+" for line in said}) for topic, *said in blocks]


def among_strangers(some, rng):
    """A real history is mostly about other things, and may not hold the topic at all."""
    others = [sentence for _, said in some for sentence, is_covered in said.items() if not is_covered]
    padded = [*some, *((topic, {}) for topic, _ in some[::2])]
    return [(topic, dict.fromkeys(rng.sample(others, STRANGERS), False) | said) for topic, said in padded]


def fit(some):
    tables = [coverage.topic_features(topic, list(said), embed) for topic, said in some]
    by_vectors = logistic.fit(np.vstack(tables), np.array([y for _, said in some for y in said.values()]), ridge=RIDGE)
    rows, targets = [], []
    for (topic, said), table in zip(some, tables, strict=True):
        sentences = list(said)
        for n in coverage.worth_judging(topic, sentences, linear.chances(table, by_vectors)):
            rows.append(np.append(table[n], coverage.withdrawal_odds(topic, sentences[n])))
            targets.append(said[sentences[n]])
    return {"by_vectors": by_vectors, "with_judge": logistic.fit(np.array(rows), np.array(targets), ridge=RIDGE)}


def save(weights):
    np.savez(coverage.FILE, **weights)
    linear.shipped.cache_clear()


if __name__ == "__main__":
    everything = among_strangers(scenarios(), random.Random(0))
    held = {topic for topic, _ in scenarios()[::HELD_OUT_EVERY]}
    save(fit([each for each in everything if each[0] not in held]))
    tried = [each for each in everything if each[0] in held]
    guessed = np.concatenate([coverage.on_topic(topic, list(said), embed) for topic, said in tried])
    true = np.array([is_covered for _, said in tried for is_covered in said.values()])
    print(f"Of {len(true)} sentences: precision {true[guessed].mean():.2f}, recall {guessed[true].mean():.2f}")
    save(fit(everything))
