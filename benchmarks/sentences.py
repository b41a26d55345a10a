"""Fit a classifier of sentences, as wdma_core/conversation/classifier.py runs it."""

import random
from collections import Counter
from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from wdma_core.conversation import classifier
from wdma_core.conversation.acts import Name
from wdma_core.models.embedder import default_embedder

FILTERS, EPOCHS, BATCH, WORD_SPEED = 256, 8, 48, 6


@cache
def embed(text):
    return default_embedder().token_vectors(text[: classifier.LONGEST])


def features(text, kind):
    return classifier.features(text, is_name=kind is Name)


class Network(nn.Module):
    def __init__(self, labels, names, embed, filters):
        super().__init__()
        self.labels, self.embed = labels, embed
        self.rows = {name: n for n, name in enumerate(names)}
        self.by_words = nn.EmbeddingBag(len(names) + 1, len(labels), mode="sum")
        nn.init.zeros_(self.by_words.weight)
        self.filters = nn.Linear(3 * 384, filters)
        self.by_vectors = nn.Linear(2 * filters + 384, len(labels), bias=False)

    def forward(self, batch):
        """Return the odds by words and by vectors, with the labels of other kinds ruled out."""
        words = [[*self._rows_of(text, kind), len(self.rows)] for text, kind, _ in batch]
        bags = torch.tensor([row for each in words for row in each]), torch.tensor([0, *map(len, words[:-1])]).cumsum(0)
        around, whole = zip(
            *(map(torch.from_numpy, classifier.windows(self.embed(text))) for text, *_ in batch), strict=True
        )
        lengths = torch.tensor([len(each) for each in around])
        around = nn.utils.rnn.pad_sequence(around, batch_first=True)
        kept = functional.dropout(torch.ones(len(batch), 1, around.shape[2]), 0.3, self.training)
        found = functional.relu(self.filters(around * kept))
        found = found * (torch.arange(found.shape[1]) < lengths[:, None])[..., None]
        pooled = torch.cat([found.max(1).values, found.sum(1) / lengths[:, None], torch.stack(whole)], 1)
        odds = WORD_SPEED * self.by_words(*bags), self.by_vectors(functional.dropout(pooled, 0.5, self.training))
        others = torch.tensor([[own is not kind for own, _ in self.labels] for _, kind, _ in batch])
        return [each.masked_fill(others, -50) for each in odds]

    def _rows_of(self, text, kind):
        known = (self.rows[name] for name in sorted(features(text, kind)) if name in self.rows)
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


def fit(labels, taught, also_known=(), *, embed=embed, epochs=EPOCHS, filters=FILTERS):
    """Fit to rows of a text, a kind, and the labels of that kind of which one is right."""
    counts = Counter(name for text, kind, _ in taught for name in features(text, kind))
    names = sorted({*also_known, *(name for name, count in counts.items() if count > 2)})
    network = Network(labels, names, embed, filters)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=epochs * (len(taught) // BATCH + 1))
    for _ in range(epochs):
        taught.sort(key=lambda each: len(embed(each[0])) + 4 * random.random())
        batches = [taught[n : n + BATCH] for n in range(0, len(taught), BATCH)]
        for batch in random.sample(batches, len(batches)):
            barred = torch.tensor(
                [[own is not kind or act not in may for own, act in labels] for _, kind, may in batch]
            )
            optimiser.zero_grad()
            sum(-odds.log_softmax(1).masked_fill(barred, -99).logsumexp(1).mean() for odds in network(batch)).backward()
            optimiser.step(), schedule.step()
    return network.eval()
