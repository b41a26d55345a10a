"""Fit the classifier of what a sentence does, and the one that says what a topic covers.

    pip install torch && python -m benchmarks.train_acts [--measure]

`--measure` holds a sixth of the examples out, prints the figures for those, and writes nothing.
"""

import random
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from wdma_core.conversation import acts, wishes
from wdma_core.conversation.acts import ACTS, Assistant, Edge, Name, User
from wdma_core.models.embedder import default_embedder
from wdma_core.text.sentences import sentence_spans

DATA = Path(__file__).parent / "data"
PREFIXES = {User: "", Assistant: "assistant_", Name: "name_", Edge: "edge_"}
STATEMENTS, FILTERS, EPOCHS, BATCH, WORD_SPEED = 2500, 256, 8, 48, 6
ORDINARY = (User.STANDS, User.REQUEST, User.CHATTER)
TOPIC = re.compile(r"{(?:my|our|the) .*?}")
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


@cache
def embed(text):
    return default_embedder().token_vectors(text[: acts.LONGEST])


def lines(name):
    return [line.replace("\\n", "\n") for line in (DATA / "acts" / f"{name}.txt").read_text().splitlines() if line]


def statements():
    """Some of the sentences that the revision model learns from."""
    files = sorted((DATA / "outdating").glob("*.txt"))
    rows = [line.split(" | ") for file in files for line in file.read_text().splitlines() if " | " in line]
    return random.sample(sorted({text for row in rows for text in row}), STATEMENTS)


def examples():
    """Return (text, kind, the acts that it may be). Of many sentences it is known only that they are ordinary."""
    found = [(text, kind, (act,)) for kind, act in ACTS for text in lines(PREFIXES[kind] + act)]
    messages = [*lines("ordinary_friends"), *lines("ordinary_work")]
    sentences = [text[start:end] for text in messages for start, end in sentence_spans(text)]
    found += [(text, User, (*ORDINARY, *GROUPS["reply"])) for text in sentences]
    found += [(text, User, ORDINARY) for text in (*statements(), *lines("near_handover"), *lines("near_forget"))]
    found += [(text, User, (User.REQUEST,)) for text in lines("task")]
    return list({(text, kind): (text, kind, allowed) for text, kind, allowed in reversed(found)}.values())


def plain(given, *, swaps=0):
    """Take out the braces around topics, and add each such sentence again with another topic, which must not count."""
    framed = [each for each in given if each[1] is User and TOPIC.search(each[0])]
    topics = [topic for text, *_ in framed for topic in TOPIC.findall(text)]
    swapped = [(TOPIC.sub(lambda _: random.choice(topics), text), *rest) for text, *rest in framed * swaps]
    return [(re.sub("[{}]", "", text) if kind is User else text, kind, may) for text, kind, may in (*given, *swapped)]


class Network(nn.Module):
    def __init__(self, names):
        super().__init__()
        self.rows = {name: n for n, name in enumerate(names)}
        self.by_words = nn.EmbeddingBag(len(names) + 1, len(ACTS), mode="sum")
        nn.init.zeros_(self.by_words.weight)
        self.filters = nn.Linear(3 * 384, FILTERS)
        self.by_vectors = nn.Linear(2 * FILTERS + 384, len(ACTS), bias=False)

    def forward(self, batch):
        """Return the odds by words and by vectors, with the acts of other kinds ruled out."""
        words = [[*self._rows_of(text, kind), len(self.rows)] for text, kind, _ in batch]
        bags = torch.tensor([row for each in words for row in each]), torch.tensor([0, *map(len, words[:-1])]).cumsum(0)
        around, whole = zip(*(map(torch.from_numpy, acts.windows(embed(text))) for text, *_ in batch), strict=True)
        lengths = torch.tensor([len(each) for each in around])
        around = nn.utils.rnn.pad_sequence(around, batch_first=True)
        kept = functional.dropout(torch.ones(len(batch), 1, around.shape[2]), 0.3, self.training)
        found = functional.relu(self.filters(around * kept))
        found = found * (torch.arange(found.shape[1]) < lengths[:, None])[..., None]
        pooled = torch.cat([found.max(1).values, found.sum(1) / lengths[:, None], torch.stack(whole)], 1)
        odds = WORD_SPEED * self.by_words(*bags), self.by_vectors(functional.dropout(pooled, 0.5, self.training))
        others = torch.tensor([[own is not kind for own, _ in ACTS] for _, kind, _ in batch])
        return [each.masked_fill(others, -50) for each in odds]

    def _rows_of(self, text, kind):
        known = (self.rows[name] for name in sorted(acts.features(text, kind)) if name in self.rows)
        return [row for row in known if not self.training or random.random() > 0.25]

    def arrays(self):
        weights = {
            "by_words": WORD_SPEED * self.by_words.weight,
            "filters": self.filters.weight.T,
            "offsets": self.filters.bias,
            "by_vectors": self.by_vectors.weight.T,
        }
        arrays = {name: np.ascontiguousarray(each.detach().numpy(), np.float16) for name, each in weights.items()}
        return arrays | {"features": np.array(list(self.rows))}


def fit(taught):
    counts = Counter(name for text, kind, _ in taught for name in acts.features(text, kind))
    # A word that was typed once stays, since the words also tell English from other languages.
    words = {word for text, kind, _ in taught if kind in (User, Assistant) for word in acts.words_of(text)}
    network = Network(sorted(words.union(name for name, count in counts.items() if count > 2)))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=EPOCHS * (len(taught) // BATCH + 1))
    for _ in range(EPOCHS):
        taught.sort(key=lambda each: len(embed(each[0])) + 4 * random.random())
        batches = [taught[n : n + BATCH] for n in range(0, len(taught), BATCH)]
        for batch in random.sample(batches, len(batches)):
            barred = torch.tensor([[own is not kind or act not in may for own, act in ACTS] for _, kind, may in batch])
            optimiser.zero_grad()
            sum(-odds.log_softmax(1).masked_fill(barred, -99).logsumexp(1).mean() for odds in network(batch)).backward()
            optimiser.step(), schedule.step()
    return network.eval()


def figures(guessed, true):
    hits = np.sum(guessed & true)
    return f"{hits / max(1, guessed.sum()):.2f}/{hits / true.sum():.2f}"


def report(network, held):
    with torch.no_grad():
        odds = network(held)
    by_words, by_all = (each.softmax(1).numpy() for each in (odds[0], acts.blended(*odds)))
    print(f"Precision/recall on {len(held)} examples, with the default embedder and with another:")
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
    outside = Counter(word for text in requests for word in set(acts.words_of(re.sub(r"{.*?}", " ", text))))
    inside = Counter(word for text in requests for word in acts.words_of(" ".join(re.findall(r"{(.*?)}", text))))
    facts = Counter(word for text in (*lines("stands"), *lines("value")) for word in set(acts.words_of(text)))
    return np.array(sorted(w for w, count in outside.items() if count > 2 * inside[w] and 2 * count > facts[w]))


def topic_examples(scenarios):
    inputs = [wishes.topic_features(topic[2:], [line[2:] for line in said], embed) for topic, *said in scenarios]
    return np.vstack(inputs), np.array([line[0] == "+" for _, *said in scenarios for line in said])


def fit_topics(scenarios):
    """Logistic regression by Newton's method, with a slight ridge."""
    # A real history is mostly about other things, and may not hold the topic at all.
    others = [line for _, *said in scenarios for line in said if line[0] == "-"]
    padded = [[*each, *random.sample(others, 6)] for each in scenarios]
    inputs, targets = topic_examples([*padded, *([each[0], *random.sample(others, 6)] for each in scenarios[::2])])
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    weights, ridge = np.zeros(inputs.shape[1]), 0.03 * np.eye(inputs.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (chances * (1 - chances)) @ inputs + ridge
        weights -= np.linalg.solve(curvature, inputs.T @ (chances - targets) + ridge @ weights)
    return weights.astype(np.float32)


def held_out(items):
    items = random.sample(items, len(items))
    return items[len(items) // 6 :], items[: len(items) // 6]


if __name__ == "__main__":
    random.seed(0), torch.manual_seed(0), torch.set_flush_denormal(True)
    scenarios = [each.splitlines() for each in (DATA / "topics.txt").read_text().strip().split("\n\n")]
    if "--measure" in sys.argv:
        (taught, held), (known, unknown) = held_out(examples()), held_out(scenarios)
        report(fit(plain(taught, swaps=1)), plain(held))
        acts.shipped()["topic"] = fit_topics(known)
        guessed = [wishes.on_topic(topic[2:], [line[2:] for line in said], embed) for topic, *said in unknown]
        true = topic_examples(unknown)[1]
        print(f"topic, {len(true)} sentences", figures(np.concatenate(guessed), true))
    else:
        arrays = fit(plain(examples(), swaps=1)).arrays() | {
            "asking_words": asking_words(),
            "topic": fit_topics(scenarios),
        }
        np.savez_compressed(Path(acts.__file__).with_name(acts.WEIGHTS), **arrays)
