"""Fit the classifiers of sentences, and of situations, to the multilingual model.

Most examples are English, and carry over because the model is aligned across languages.
"""

import random
from pathlib import Path

import numpy as np

from benchmarks import sentences, train_acts, train_critical
from benchmarks.multilingual import examples, vectors
from benchmarks.relevance import roles as english_roles
from wdma_core.conversation import acts, roles
from wdma_core.conversation.acts import Assistant, Edge, Name, User
from wdma_core.conversation.roles import Gravity, Matter, Turn
from wdma_core.critical.classifier import Basis
from wdma_core.records.query import Need
from wdma_core.records.roles import Role

EPOCHS, REPEATS = 4, 3
MOST_OF_A_LABEL = 1500


def _save(classifier, english, foreign, **more):
    groups = {}
    for row in random.sample(english, len(english)):
        groups.setdefault((row[1], frozenset(row[2])), []).append(row)
    taught = [row for group in groups.values() for row in group[:MOST_OF_A_LABEL]] + foreign * REPEATS
    network = sentences.fit(classifier.labels, taught, embed=vectors.tokens, epochs=EPOCHS)
    np.savez_compressed(Path(acts.__file__).with_name(classifier.file), **network.arrays(), **more)


def _statements():
    return sorted({text for line in examples.pairs() for pair in line for text in pair[:2]})


def train_what_it_does():
    foreign = examples.sentences((User, Assistant, Name, Edge))
    foreign += [(text, User, (User.STANDS, User.REQUEST)) for text in _statements()[::2]]
    english = train_acts.plain(train_acts.examples())
    _save(acts.MULTILINGUAL, english, foreign, asking_words=np.array(examples.asking_pieces()))


def train_what_it_holds():
    english = english_roles.labelled()
    for text, labels in train_critical.examples("statements"):
        english += [(text, Gravity, tuple(each for each in Gravity if each in labels))] * REPEATS
    harmless = (Role.PLEASANTRY, Role.QUESTION, Role.IDENTITY, Role.PREFERENCE)
    ordinary = [
        text for role in harmless for text in english_roles.lines(role) if not text.endswith(english_roles.PRIVATE)
    ]
    english += [(text, Gravity, (Gravity.ORDINARY,)) for text in ordinary]
    foreign = examples.sentences((Role, Matter, Need, Turn, Gravity))
    _save(roles.MULTILINGUAL, english, foreign)


def train_situations():
    fitted = train_critical.fit(vectors.multilingual, with_words=False)
    train_critical.save(Basis.VECTOR, type(fitted)(*(each.astype(np.float16) for each in fitted)))
