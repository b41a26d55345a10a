"""Fit the classifiers of sentences, and of situations, to the multilingual model.

Most examples are English, and carry over because the model is aligned across languages.
"""

import random
from pathlib import Path

import numpy as np

from benchmarks import sentences, train_acts, train_critical
from benchmarks.multilingual import changes, examples, vectors
from benchmarks.relevance import roles as english_roles
from wdma_core.conversation import acts, news, roles
from wdma_core.conversation.acts import Assistant, Edge, Name, User
from wdma_core.conversation.news import Report
from wdma_core.conversation.roles import Gravity, Matter, Turn
from wdma_core.critical.classifier import Basis
from wdma_core.records.query import Need
from wdma_core.records.roles import Role

EPOCHS, REPEATS = 4, 3
MOST_OF_A_LABEL = 1500
FILTERS_FOR_NEWS = 128


def _save(classifier, english, foreign, filters=sentences.FILTERS, **more):
    groups = {}
    for row in random.sample(english, len(english)):
        groups.setdefault((row[1], frozenset(row[2])), []).append(row)
    taught = [row for group in groups.values() for row in group[:MOST_OF_A_LABEL]]
    taught += foreign + [(text if kind is Name else examples.as_typed(text), kind, may) for text, kind, may in foreign]
    network = sentences.fit(classifier.labels, taught, embed=vectors.tokens, epochs=EPOCHS, filters=filters)
    np.savez_compressed(Path(acts.__file__).with_name(classifier.file), **network.arrays(), **more)


def train_what_it_does():
    foreign = examples.sentences((User, Assistant, Name, Edge))
    foreign += [(text, User, (User.STANDS, User.REQUEST)) for text in examples.statements(examples.pairs())[::2]]
    foreign += [(text, User, (User.STANDS,)) for text in examples.statements(examples.lives())[::2]]
    foreign += [(text, User, (User.FORGET,)) for text in examples.retold_wishes(random, 2)]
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
    foreign += [(text, Role, examples.TELLING) for text in examples.statements(examples.lives())]
    _save(roles.MULTILINGUAL, english, foreign)


def train_news():
    def rows(pairs):
        told = ((pair.earlier, Report.STATE, pair.later, Report.CHANGE) for pair in pairs if pair.is_change)
        return sorted({(text, Report, (label,)) for each in told for text, label in (each[:2], each[2:])})

    english = rows(pair for pair in changes.plain_english() if pair.relations[0] in ("replaces", "corrects"))
    foreign = rows(pair for line in examples.pairs() + examples.lives() for pair in line)
    foreign += [(text, Report, (Report.STATE,)) for text in examples.settled()]
    _save(news.MULTILINGUAL, english, foreign, FILTERS_FOR_NEWS)


def train_situations():
    fitted = train_critical.fit(vectors.multilingual, with_words=False)
    train_critical.save(Basis.VECTOR, type(fitted)(*(each.astype(np.float16) for each in fitted)))
