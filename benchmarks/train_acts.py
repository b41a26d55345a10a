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

DATA = Path(__file__).parent / "data"
PREFIXES = {User: "", Assistant: "assistant_", Name: "name_", Edge: "edge_"}
STATEMENTS, FILTERS, EPOCHS, BATCH = 1500, 256, 12, 32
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


def plain_statements():
    """The first statement of each example that the revision model learns from."""
    files = sorted((DATA / "outdating").glob("*.txt"))
    found = {line.split(" | ")[0] for file in files for line in file.read_text().splitlines() if " | " in line}
    return random.Random(0).sample(sorted(found), STATEMENTS)


def examples():
    """Return (text, kind, act). Braces mark the topic of a request to forget, and a near miss is an ordinary act."""
    found = [(text, kind, act) for kind, act in ACTS for text in lines(PREFIXES[kind] + act)]
    found = [(re.sub("[{}]", "", text) if act is User.FORGET else text, kind, act) for text, kind, act in found]
    found += [(text, User, User.STANDS) for text in plain_statements()]
    found += [(text, User, User.REQUEST) for text in lines("task")]
    for text in (*lines("near_handover"), *lines("near_forget")):
        found.append((text, User, User.STANDS if re.match(r"(?i)(?:i|im|my|we|our)\b", text) else User.REQUEST))
    return list({(text, kind): (text, kind, act) for text, kind, act in found}.values())


class Network(nn.Module):
    def __init__(self, names):
        super().__init__()
        self.rows = {name: n for n, name in enumerate(names)}
        self.by_words, self.beside_vectors = (nn.EmbeddingBag(len(names) + 1, len(ACTS), mode="sum") for _ in range(2))
        nn.init.zeros_(self.by_words.weight), nn.init.zeros_(self.beside_vectors.weight)
        self.filters = nn.Linear(3 * 384, FILTERS)
        self.by_vectors = nn.Linear(2 * FILTERS + 384, len(ACTS), bias=False)

    def forward(self, batch):
        """Return the odds by words alone and by all, with the acts of other kinds ruled out."""
        words = [
            [*(self.rows[name] for name in sorted(acts.features(text, kind)) if name in self.rows and self._keeps()), len(self.rows)]
            for text, kind, _ in batch
        ]
        bags = torch.tensor([row for each in words for row in each]), torch.tensor([0, *map(len, words[:-1])]).cumsum(0)
        around, whole = zip(*(map(torch.from_numpy, acts.windows(embed(text))) for text, *_ in batch), strict=True)
        lengths, around = torch.tensor([len(each) for each in around]), nn.utils.rnn.pad_sequence(around, batch_first=True)
        found = functional.relu(self.filters(functional.dropout(around, 0.2, self.training)))
        found = found * (torch.arange(found.shape[1]) < lengths[:, None])[..., None]
        pooled = torch.cat([found.max(1).values, found.sum(1) / lengths[:, None], torch.stack(whole)], 1)
        odds = self.by_vectors(functional.dropout(pooled, 0.4, self.training)) + self.beside_vectors(*bags)
        others = torch.tensor([[own is not kind for own, _ in ACTS] for _, kind, _ in batch])
        return [each.masked_fill(others, -50) for each in (4 * self.by_words(*bags), odds)]

    def _keeps(self):
        return not self.training or random.random() > 0.25

    def arrays(self):
        weights = {
            "by_words": 4 * self.by_words.weight,
            "beside_vectors": self.beside_vectors.weight,
            "filters": self.filters.weight.T,
            "offsets": self.filters.bias,
            "by_vectors": self.by_vectors.weight.T,
        }
        arrays = {name: np.ascontiguousarray(each.detach().numpy(), np.float16) for name, each in weights.items()}
        return arrays | {"features": np.array(list(self.rows))}


def fit(taught):
    counts = Counter(name for text, kind, _ in taught for name in acts.features(text, kind))
    # A word that a user typed once stays, since the words also tell English from other languages.
    words = {word for text, kind, _ in taught if kind in (User, Assistant) for word in acts.words_of(text)}
    network = Network(sorted(words.union(name for name, count in counts.items() if count > 1)))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=EPOCHS * (len(taught) // BATCH + 1))
    for _ in range(EPOCHS):
        taught.sort(key=lambda each: len(embed(each[0])) + 8 * random.random())
        batches = [taught[n : n + BATCH] for n in range(0, len(taught), BATCH)]
        for batch in random.sample(batches, len(batches)):
            targets = torch.tensor([ACTS.index((kind, act)) for _, kind, act in batch])
            optimiser.zero_grad()
            sum(functional.cross_entropy(odds, targets) for odds in network(batch)).backward()
            optimiser.step(), schedule.step()
    return network.eval()


def figures(guessed, true):
    hits = np.sum(guessed & true)
    return f"{hits / max(1, guessed.sum()):.2f}/{hits / true.sum():.2f}"


def report(network, held):
    with torch.no_grad():
        by_words, by_all = (odds.softmax(1).numpy() for odds in network(held))
    print(f"Precision/recall on {len(held)} examples, with the default embedder and with another:")
    for name, group in GROUPS.items():
        columns = [ACTS.index((type(act), act)) for act in group]
        words, whole = by_words[:, columns].sum(1), by_all[:, columns].sum(1)
        true = np.array([kind is type(group[0]) and act in group for _, kind, act in held])
        print(name, figures((whole >= 0.5) & (words >= acts.RULED_OUT), true), figures(words >= 0.5, true))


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
    inputs, targets = topic_examples(scenarios)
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
    random.seed(0), torch.manual_seed(0)
    scenarios = [each.splitlines() for each in (DATA / "topics.txt").read_text().strip().split("\n\n")]
    if "--measure" in sys.argv:
        (taught, held), (known, unknown) = held_out(examples()), held_out(scenarios)
        report(fit(taught), held)
        (inputs, true), weights = topic_examples(unknown), fit_topics(known)
        print(f"topic, {len(true)} sentences", figures(inputs @ weights[:-1] + weights[-1] >= 0, true))
    else:
        arrays = fit(examples()).arrays() | {"asking_words": asking_words(), "topic": fit_topics(scenarios)}
        np.savez_compressed(Path(acts.__file__).with_name(acts.WEIGHTS), **arrays)
