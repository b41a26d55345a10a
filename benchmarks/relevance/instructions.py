"""Fit the weights that join the classifier's and the judge's word on an instruction.

Neither was trained on the sentences in data/roles/weighing, or on those of a third of data/changes.
"""

from functools import partial

import numpy as np

from benchmarks import logistic
from benchmarks.changes import lives
from benchmarks.relevance.roles import WEIGHED_EVERY, lines
from benchmarks.sentences import embed
from wdma_core.conversation import instructions, roles
from wdma_core.conversation.classifier import features
from wdma_core.models import linear
from wdma_core.records.roles import DIRECTING, Role

OTHERS = ("one_off", "near_instruction", "ordinary")
ORDINARY_COUNT = 8  # people say some forty other things for each instruction


def classify(text):
    return roles.CLASSIFIER.chances(roles.CLASSIFIER.odds(features(text), embed(text)), Role)


def train():
    said = {name: lines(name, "roles/weighing") for name in (*DIRECTING, *OTHERS[:2])}
    said["ordinary"] = [text for life in lives()[::WEIGHED_EVERY] for text, _ in life.sentences]
    read = [(name, text, classify(text)) for name, texts in said.items() for text in texts]
    suspected = [each for each in read if instructions.suspicion(each[2]) >= instructions.MAY_DIRECT]
    rows = np.array([instructions.evidence(text, classify, chances)[0] for _, text, chances in suspected])
    targets = np.array([name not in OTHERS for name, *_ in suspected])
    counts = np.array([ORDINARY_COUNT if name == "ordinary" else 1 for name, *_ in suspected])
    np.savez(instructions.FILE, weights=logistic.fit(rows, targets, ridge=1, weights=counts))
    linear.shipped.cache_clear()
    confirmed = partial(instructions.confirmed, is_pinned=False)
    for name, texts in said.items():
        found = [confirmed(text, classify, classify(text)) for text in texts]
        print(f"{len(texts)} of {name}:", *(f"{found.count(role) / len(texts):.1%} {role}" for role in DIRECTING))
