"""Fit the classifier of what a sentence holds and what a request needs, to the examples in data/roles."""

import random
import re
from pathlib import Path

import numpy as np
import torch

from benchmarks import sentences
from benchmarks.changes import lives
from benchmarks.judge import examples
from benchmarks.relevance.histories import DATA, histories
from wdma_core.conversation import roles
from wdma_core.conversation.classifier import blended
from wdma_core.conversation.roles import CLASSIFIER, Matter, Turn
from wdma_core.records.query import Need
from wdma_core.records.roles import DIRECTING, LASTING, Role
from wdma_core.text.sentences import sentences_of
from wdma_core.text.terms import terms_of

PRIVATE = " !p"
TELLING = (Role.FACT, *LASTING)
UNDIRECTING = tuple(role for role in Role if role not in DIRECTING)
WEIGHED_EVERY = 3
"""One history in so many is kept for the weights that come after."""
OPENERS, ENDINGS = ("", "", "oh and ", "btw ", "ok so ", "also ", "thanks, ", "haha "), ("", "", "!", "!!", " lol")
TELLS_NOTHING = (Need.ASK, Need.MANY, Need.PROFILE, Need.OWN_WORDS)


def lines(name, folder="roles"):
    text = (DATA / folder / f"{name}.txt").read_text(encoding="utf-8")
    return [line.replace("\\n", "\n") for line in text.splitlines() if line]


def keywords_of(text):
    """Return a few words of a text, as one would type them into a search box."""
    words = [word for word in re.findall(r"[\w']+", text) if terms_of(word)]
    kept = sorted(random.sample(range(len(words)), min(len(words), random.choice((1, 2, 2, 3, 4)))))
    return " ".join(words[n] for n in kept) or text


def short_news():
    """Return brief changes, some tossed in as people do. They sound like chatter, and must not be taken for it."""
    changes = sorted({pair.later for pair in examples.tagged() if pair.relations == ("replaces",)})
    brief = [text for text in changes if len(text) < 60 and len(sentences_of(text)) == 1 and not {*"[?"} & {*text}]
    brief = random.sample(brief, min(len(brief), 1500))
    tossed = (f"{random.choice(OPENERS)}{text.lower().rstrip('.')}{random.choice(ENDINGS)}" for text in brief[1::2])
    return [*brief[::2], *tossed]


def labelled():
    """Return (text, kind, the labels that it may have)."""
    said = [(line.removesuffix(PRIVATE), role, line.endswith(PRIVATE)) for role in Role for line in lines(role)]
    found = [(text, Role, (role,)) for text, role, _ in said]
    found += [(text, Matter, (Matter.PRIVATE if own else Matter.OPEN,)) for text, role, own in said if role in TELLING]
    found += [(text, Role, (Role.QUESTION,)) for text in lines("one_off")]
    found += [(text, Role, UNDIRECTING) for text in lines("near_instruction") + lines("need_use")[::2]]
    told = (each for number, life in enumerate(lives()) if number % WEIGHED_EVERY for each in life.sentences)
    found += [(text, Role, TELLING if is_tagged else UNDIRECTING) for text, is_tagged in told]
    unasking = [text for need in TELLS_NOTHING for text in lines(f"need_{need}")] + lines("follows")[::2]
    found += [(text, Role, (Role.QUESTION,)) for text in unasking if len(sentences_of(text)) == 1]
    found += [(text, Role, TELLING) for text in lines("passing")]
    found += [(text, Role, (Role.PLEASANTRY,)) for text in lines("chatter", "acts")]
    news = sorted({pair.earlier for pair in examples.tagged() if pair.origin.startswith("news")})
    found += [(text, Role, TELLING) for text in news if len(sentences_of(text)) == 1]
    found += [(text, Role, TELLING) for text in short_news()]
    found += [(line.split(" | ")[0], Role, (*LASTING, Role.CONDITIONAL)) for line in lines("tastes", "bearing")]
    found += [(line.split(" | ")[0], Role, LASTING) for line in lines("aversions", "bearing")]
    asked = [(text, need) for need in Need for text in lines(f"need_{need}")]
    asked += [(keywords_of(text), Need.ASK) for text in lines("need_ask")[::2] + news[::12]]
    found += [(text, Need, (need,)) for text, need in asked]
    found += [(text, Need, (Need.TALK,)) for text in lines("chatter", "acts")]
    found += [(text, Need, (Need.ASK, Need.MANY, Need.USE)) for text in lines("follows")]
    found += [(text, Need, (Need.ASK, Need.MANY, Need.USE, Need.TASK)) for text in lines("opens")]
    advice = [line.split(" | ")[1] for name in ("tastes", "circumstances") for line in lines(name, "bearing")]
    advice += [request for line in lines("details", "bearing") for request in line.split(" | ")[1:]]
    found += [(text, Need, (Need.USE,)) for text in advice]
    found += [(line.split(" | ")[0], Role, (*LASTING, *DIRECTING)) for line in lines("circumstances", "bearing")]
    found += [(text, Need, (Need.TELL, Need.USE)) for text in news[::4]]
    found += [(text, Turn, (turn,)) for turn in Turn for text in lines(turn)]
    opening = [text for text, need in asked if len(text) < 50 and need is not Need.TALK] + [t for t, _ in asked[::6]]
    opening += [ask.text for history in histories() for ask in history.requests[::2] if ask.kind != "talk"]
    return found + [(text, Turn, (Turn.OPENS,)) for text in opening]


def train(*, measure):
    rows = labelled()
    random.shuffle(rows)
    held = rows[: len(rows) // 6] if measure else []
    network = sentences.fit(CLASSIFIER.labels, rows[len(held) :])
    if not measure:
        return np.savez_compressed(Path(roles.__file__).with_name(CLASSIFIER.file), **network.arrays())
    held = [row for row in held if len(row[2]) == 1]
    with torch.no_grad():
        guessed = [CLASSIFIER.labels[n] for n in blended(*network(held)).argmax(1).tolist()]
    for label in CLASSIFIER.labels:
        true = np.array([(kind, may[0]) == label for _, kind, may in held])
        said = np.array([each == label for each in guessed])
        print(f"{label[1]}: precision {true[said].mean():.2f}, recall {said[true].mean():.2f} of {true.sum()}")
    return None
