"""Fit the classifier of what a sentence does.

    pip install torch && python -m benchmarks.train_acts [--measure]

`--measure` holds a sixth of the examples out, prints the figures for those, and writes nothing.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from benchmarks import sentences
from wdma_core.conversation import acts
from wdma_core.conversation.acts import CLASSIFIER, Assistant, Edge, Name, User
from wdma_core.conversation.classifier import blended, words_of
from wdma_core.text.sentences import sentence_spans

DATA = Path(__file__).parent / "data"
PREFIXES = {User: "", Assistant: "assistant_", Name: "name_", Edge: "edge_"}
ACTS, STATEMENTS = CLASSIFIER.labels, 2500
ORDINARY = (User.STANDS, User.REQUEST, User.CHATTER)
TOPIC = re.compile(r"{(?:my|our|the) .*?}")
COMMAND = re.compile(r"(?:do ?n[o']?t|never) (?:remember|keep|store|save)\b|forget\b", re.IGNORECASE)
SUBJECTS = ("I", "i", "We", "Sorry, I", "Honestly I", "They", "Well, I")
GROUPS = {
    "reply": [User.YES, User.NO, User.YES_MORE, User.NO_MORE, User.VALUE, User.CHOICE],
    "yes": [User.YES, User.YES_MORE],
    "no": [User.NO, User.NO_MORE],
    "introduces": [User.HANDS_OVER, User.INVENTS, User.PLAYS],
    "points back": [User.POINTS_BACK],
    "forget": [User.FORGET, User.FORGET_LAST, User.FORGET_ALL],
    "asks back": [User.ASKS_BACK],
    "heartbeat": [User.HEARTBEAT],
    "denial": [Assistant.DENIES],
    "person": [Name.PERSON],
    "wrapper": [Edge.WRAPPER],
}


def lines(name):
    return [line.replace("\\n", "\n") for line in (DATA / "acts" / f"{name}.txt").read_text().splitlines() if line]


def statements():
    """Some of the sentences that the revision model learns from."""
    files = sorted((DATA / "judge" / "fives").glob("*.txt"))
    rows = [line.split(" | ") for file in files for line in file.read_text().splitlines() if " | " in line]
    return random.sample(sorted({text for row in rows for text in row}), STATEMENTS)


def told_of(requests):
    """Give each bare command a subject, which makes it no request: "I don't remember my pin"."""
    bare = [text for text in requests if COMMAND.match(text) and not re.search(r"\b(you|your|u|ur|please|pls)\b", text)]
    return [f"{random.choice(SUBJECTS)} {text[0].lower()}{text[1:]}" for text in bare]


def examples():
    """Return (text, kind, the acts that it may be). Of many sentences it is known only that they are ordinary."""
    found = [(text, kind, (act,)) for kind, act in ACTS for text in lines(PREFIXES[kind] + act)]
    messages = [*lines("ordinary_friends"), *lines("ordinary_work")]
    said = [text[start:end] for text in messages for start, end in sentence_spans(text)]
    found += [(text, User, (*ORDINARY, *GROUPS["reply"])) for text in said]
    found += [(text, User, ORDINARY) for text in (*statements(), *lines("near_handover"), *lines("near_forget"))]
    found += [(text, User, ORDINARY) for text in told_of(lines("forget"))]
    found += [(text, User, (User.REQUEST,)) for text in lines("task")]
    return list({(text, kind): (text, kind, allowed) for text, kind, allowed in reversed(found)}.values())


def plain(given, *, swaps=0):
    """Take out the braces around topics, and add each such sentence again with another topic, which must not count."""
    framed = [each for each in given if each[1] is User and TOPIC.search(each[0])]
    topics = [topic for text, *_ in framed for topic in TOPIC.findall(text)]
    swapped = [(TOPIC.sub(lambda _: random.choice(topics), text), *rest) for text, *rest in framed * swaps]
    return [(re.sub("[{}]", "", text) if kind is User else text, kind, may) for text, kind, may in (*given, *swapped)]


def fit(taught):
    # A word that was typed once stays, since the words also tell English from other languages.
    words = {word for text, kind, _ in taught if kind in (User, Assistant) for word in words_of(text)}
    return sentences.fit(ACTS, taught, words)


def figures(guessed, true):
    hits = np.sum(guessed & true)
    return f"{hits / max(1, guessed.sum()):.2f}/{hits / true.sum():.2f}"


def report(network, held):
    with torch.no_grad():
        odds = network(held)
    by_words, by_all = (each.softmax(1).numpy() for each in (odds[0], blended(*odds)))
    print(f"Precision/recall on {len(held)} examples, with the default model and by words alone:")
    for name, group in GROUPS.items():
        columns = [ACTS.index((type(act), act)) for act in group]
        words, whole = by_words[:, columns].sum(1), by_all[:, columns].sum(1)
        shares = np.array([np.mean([act in group for act in may]) * (kind is type(group[0])) for _, kind, may in held])
        known, true = np.isin(shares, (0, 1)), shares == 1
        guesses = ((whole >= 0.5) & (words >= acts.RULED_OUT), words >= 0.5)
        print(name, *(figures(each[known], true[known]) for each in guesses))


def asking_words():
    """The words of requests to forget that mostly stand outside the braces around their topics."""
    requests = [*lines("forget"), *lines("forget_last"), *lines("forget_all")]
    outside = Counter(word for text in requests for word in set(words_of(re.sub(r"{.*?}", " ", text))))
    inside = Counter(word for text in requests for word in words_of(" ".join(re.findall(r"{(.*?)}", text))))
    facts = Counter(word for text in (*lines("stands"), *lines("value")) for word in set(words_of(text)))
    return np.array(sorted(w for w, count in outside.items() if count > 2 * inside[w] and 2 * count > facts[w]))


def held_out(items):
    items = random.sample(items, len(items))
    return items[len(items) // 6 :], items[: len(items) // 6]


if __name__ == "__main__":
    random.seed(0), torch.manual_seed(0), torch.set_flush_denormal(True)
    if "--measure" in sys.argv:
        taught, held = held_out(examples())
        report(fit(plain(taught, swaps=1)), plain(held))
    else:
        arrays = fit(plain(examples(), swaps=1)).arrays() | {"asking_words": asking_words()}
        np.savez_compressed(Path(acts.__file__).with_name(CLASSIFIER.file), **arrays)
