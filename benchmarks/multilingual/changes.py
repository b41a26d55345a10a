"""Fit the multilingual judge, as wdma_core/models/multilingual/changes.py runs it."""

import random
from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.judge import examples as english
from benchmarks.multilingual import examples, vectors
from wdma_core.models.multilingual import changes

WIDTH, EPOCHS, BATCH, REPEATS, STRANGERS = 96, 4, 96, 4, 7000
PEOPLE, NEAR = 14, 0.35
GAIN = 12  # brings unit vectors to the scale that the layers start at
LEFT_OUT = ("wordy", "news_wordy", "consequences", "implied", "projects", "records")
"""Long or merely implied changes are beyond a model of this size, and would teach it to guess."""
CLASSES = {"holds": 0, "restates": 0, "replaces": 1, "corrects": 1, "partly": 2, "conflicts": 2}
shared_words = cache(changes.shared_words)


@cache
def read(text):
    return tuple(map(torch.from_numpy, changes.apart(vectors.tokens.__wrapped__(text))))


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.whole, self.news = (nn.Linear(384, WIDTH) for _ in range(3))
        self.earlier, self.later = (nn.Linear(3 * WIDTH + 1, WIDTH) for _ in range(2))
        self.hidden, self.last = nn.Linear(7 * WIDTH + 3, 2 * WIDTH), nn.Linear(2 * WIDTH, 3)

    def forward(self, batch):
        (old, old_whole, in_old), (new, new_whole, in_new) = (_padded([pair[n] for pair in batch]) for n in (0, 1))
        likeness = old @ new.transpose(1, 2)
        kept = GAIN * functional.dropout(torch.ones(len(batch), 384), 0.15, self.training)
        old, new = (self.tokens(each * kept[:, None]).relu() for each in (old, new))
        first, second = self.whole(old_whole * kept), self.whole(new_whole * kept)
        found = [
            *_compared(self.earlier, old, new, likeness, in_old, in_new),
            *_compared(self.later, new, old, likeness.transpose(1, 2), in_new, in_old),
            *(first * second, (first - second).abs(), self.news(new_whole * kept).relu()),
        ]
        found = functional.dropout(torch.cat(found, 1), 0.25, self.training)
        cosine = GAIN * (old_whole * new_whole).sum(1, keepdim=True)
        shared = GAIN * torch.tensor([shared_words(*pair[:2]) for pair in batch])
        return self.last(self.hidden(torch.cat([found, cosine, shared], 1)).relu())

    def arrays(self):
        arrays = {name: each.numpy().copy() for name, each in self.state_dict().items()}
        for name in ("tokens", "whole", "news"):
            arrays[f"{name}.weight"] *= GAIN
        for name, last in (("earlier", 1), ("later", 1), ("hidden", 3)):
            arrays[f"{name}.weight"][:, -last:] *= GAIN
        return {name: each.astype(np.float16) for name, each in arrays.items()}


def _padded(texts):
    tokens, wholes = zip(*map(read, texts), strict=True)
    rows = nn.utils.rnn.pad_sequence(tokens, batch_first=True)
    return rows, torch.stack(wholes), torch.arange(rows.shape[1]) < torch.tensor([len(t) for t in tokens])[:, None]


def _compared(layer, own, other, likeness, in_own, in_other):
    likeness = likeness.masked_fill(~in_other[:, None], -9)
    met = (changes.SHARPNESS * likeness).softmax(2) @ other
    found = layer(torch.cat([own, met, own * met, GAIN * likeness.max(2, keepdim=True).values], 2)).relu()
    found = found * in_own[..., None]
    return found.max(1).values, found.sum(1) / in_own.sum(1, keepdim=True)


def strangers(lines, rng, each):
    """Put the later statements of each line beside the earlier ones of other lines in its language."""
    made = []
    for line in lines:
        others = [other[0].earlier for other in lines if other[0].origin == line[0].origin]
        cosines = vectors.multilingual(others) @ vectors.multilingual([line[0].earlier])[0]
        apart = [text for text, cosine in zip(others, cosines, strict=True) if cosine < english.STRANGER_COSINES[1]]
        made += [p._replace(earlier=text, relations=english.HOLDS) for p in line for text in rng.sample(apart, each)]
    return made


def lived(lives):
    """Repeat the changes, and the pairs that hold although they are near. The rest are many, and easy."""
    pairs = [pair for life in lives for pair in life]
    earlier, later = (vectors.multilingual([pair[n] for pair in pairs]) for n in (0, 1))
    is_near = (earlier * later).sum(axis=1) >= NEAR
    return pairs + [pair for pair, near in zip(pairs, is_near, strict=True) if near or pair.is_change] * (REPEATS - 1)


def plain_english(more=()):
    pairs = [pair for pair in english.tagged() if not pair.origin.startswith(LEFT_OUT)]
    return [pair for pair in (*pairs, *more) if "[" not in pair.earlier + pair.later]


def taught(lines, lives, rng):
    pairs = plain_english(english.fives(rng, each=2))
    near = english.strangers(rng.sample(pairs, 2 * STRANGERS), vectors.multilingual, rng)
    return (
        pairs
        + near
        + examples.people(rng, PEOPLE)
        + [pair for line in lines for pair in line] * REPEATS
        + strangers(lines, rng, 2)
        + lived(lives)
    )


def fit(pairs):
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=EPOCHS * (len(pairs) // BATCH + 1))
    for _ in range(EPOCHS):
        pairs.sort(key=lambda pair: (len(read(pair[0])[0]) // 5, len(read(pair[1])[0]) + 4 * random.random()))
        batches = [pairs[n : n + BATCH] for n in range(0, len(pairs), BATCH)]
        for batch in random.sample(batches, len(batches)):
            labels = torch.tensor([CLASSES[pair.relations[0]] for pair in batch])
            optimiser.zero_grad()
            functional.cross_entropy(network(batch), labels).backward()
            optimiser.step(), schedule.step()
    return network.eval()


def train():
    pairs = taught(examples.pairs(), examples.lives(), random.Random(0))
    np.savez_compressed(changes.WEIGHTS, **fit(pairs).arrays())
