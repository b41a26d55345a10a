"""Train the three models of revision, and write them into the package.

pip install torch transformers onnx onnx-ir
python -m benchmarks.judge    # about 80 minutes on two cores with bfloat16

The affinity ranks stored vectors for a new statement. The screen reads the best pairs, and the judge those that the
screen suspects. The judge's second round adds the compatible pairs that it and the screen got most wrong. Those are
all chatty, so a third round adds changes in the same voices.
"""

import argparse
import random
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from benchmarks.judge import affinity, examples, exporting, fitting, networks
from wdma_core.models import judge
from wdma_core.models.minilm import MiniLM

vector_of = cache(MiniLM().embed_query)


def embed(texts):
    return np.array([vector_of(text) for text in texts])


def is_wanted(pair):
    return pair.is_change or pair.relations == ("restates",)


def screen_loss(odds, pairs):
    return functional.binary_cross_entropy_with_logits(odds[:, 0], torch.tensor([float(is_wanted(p)) for p in pairs]))


class Run:
    def __init__(self, folder, share):
        self.folder, self.share, self.rng = folder, share, random.Random(0)
        tagged = examples.tagged()
        self.second = [pair for pair in tagged if pair.origin in examples.SECOND_ROUND]
        self.third = [pair for pair in tagged if pair.origin in examples.THIRD_ROUND]
        self.first = [pair for pair in tagged if pair.origin not in examples.SECOND_ROUND + examples.THIRD_ROUND]
        self.listed = examples.listed("tuning", "plain_tuning")
        self.all = tagged + examples.fives(self.rng, each=2) + self.listed
        self.texts = [*(text for pair in self.all for text in pair[:2]), *examples.chatter()]
        self.changes = [pair for pair in tagged if pair.is_change]

    def some(self, pairs, count=None):
        return self.rng.sample(pairs, max(1, int(self.share * min(count or len(pairs), len(pairs)))))

    def encoded(self, tokenizer, pairs):
        return [judge.joined(*(tokenizer.encode(text).ids for text in pair[:2])) for pair in pairs]

    def fit(self, model, tokenizer, pairs, loss, *, rate, size, epochs=1):
        pairs = [examples.as_typed(pair, self.rng) for pair in pairs]
        trainer = fitting.Trainer(model, rate, epochs * len(pairs), size)
        for _ in range(epochs):
            trainer.fit(self.encoded(tokenizer, pairs), pairs, loss, self.rng)

    def worst(self, pairs, odds, count):
        return [pairs[n] for n in odds.argsort(descending=True)[: max(1, int(self.share * count))].tolist()]

    def affinity(self):
        related = [pair for pair in self.all if not pair.is_change and not pair.origin.startswith("compatible")]
        pairs = [pair for pair in self.all if pair.is_change] + self.changes + self.some(related, 5000)
        self.turn, self.offset = affinity.fit(self.some(pairs), examples.chatter(), embed)
        np.savez(self.folder / "affinity.npz", turn=self.turn.astype(np.float16), offset=self.offset.astype(np.float16))

    def probe(self, vector):
        return vector @ self.turn + self.offset

    def screen(self):
        """Also return the compatible pairs of the histories that the screen takes most for changes."""
        tokenizer, kept = networks.screen_tokenizer(self.texts)
        model, near = networks.Screen(kept).eval(), examples.neighbours(self.probe, embed, 5)
        wanted = [pair for pair in self.all if is_wanted(pair)]
        for is_first in (True, False):
            pairs = self.some(wanted + self.changes) + self.some([p for p in self.all if not is_wanted(p)], 7000)
            pairs += examples.crowd(self.some(wanted, 5000), self.probe, embed, self.rng) + self.some(near[:13_000])
            pairs += self.some(examples.in_context(self.all, self.rng, 1200))
            self.fit(model, tokenizer, pairs, screen_loss, rate=2e-4, size=64, epochs=2)
            if is_first:
                likely = self.some(near[:5000])
                hard = self.worst(likely, fitting.odds_of(model, self.encoded(tokenizer, likely), self.rng)[:, 0], 2600)
        pairs = examples.with_lead_ins(self.some(self.third * 3) + self.some(self.all, 7000), self.rng)
        self.fit(model, tokenizer, pairs + self.some(near[:7000], 2500), screen_loss, rate=1e-4, size=64)
        self.save("screen", model, tokenizer, exporting.in_eight_bits)
        return hard

    def judge(self, hard):
        tokenizer, kept = networks.judge_tokenizer(self.texts)
        model, tidy = networks.Judge(kept).eval(), examples.fives(self.rng, each=1) + self.listed
        near, far = (
            examples.neighbours(self.probe, embed, 2),
            self.some(examples.strangers(self.first, embed, self.rng)),
        )
        pairs = self.some(self.first + tidy + near[:900] + examples.in_context(self.first + tidy, self.rng, 500))
        self.fit(model, tokenizer, pairs + far[:900], fitting.relation_loss, rate=6e-5, size=32)
        unseen = self.some(near[900:2300]) + far[900:2100]
        chances = fitting.odds_of(model, self.encoded(tokenizer, unseen), self.rng).softmax(1)
        pairs = self.some(self.second + examples.in_context(self.second, self.rng, 240)) + self.some(self.first, 1700)
        pairs += self.some(tidy, 500) + self.rng.sample(hard, len(hard) * 3 // 5)
        pairs += self.worst(unseen, chances[:, 2:].sum(1), 400)
        self.fit(model, tokenizer, pairs, fitting.relation_loss, rate=4e-5, size=32)
        earlier = self.first + self.second
        pairs = self.some(self.third) + examples.with_lead_ins(self.some(earlier, 1400), self.rng)
        pairs += self.some(near[:1500], 300) + self.some(examples.in_context(earlier, self.rng, 120))
        self.fit(model, tokenizer, pairs, fitting.relation_loss, rate=2.5e-5, size=24)
        kept_out = self.some(examples.tagged(kept_out=True) + examples.listed("plain_set_aside"))
        fitting.calibrate(model.head, fitting.odds_of(model, self.encoded(tokenizer, kept_out), self.rng), kept_out)
        model.fix_distances()
        self.save("judge", model, tokenizer, exporting.in_four_bit_blocks)

    def save(self, name, model, tokenizer, quantise):
        exporting.export(model, self.folder / f"{name}.onnx", quantise)
        (self.folder / f"{name}.json").write_text(tokenizer.to_str() + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=judge.FOLDER)
    parser.add_argument("--share", type=float, default=1.0, help="of the examples, for a quick trial")
    args = parser.parse_args()
    torch.manual_seed(0)
    run = Run(args.into, args.share)
    run.affinity()
    run.judge(run.screen())
