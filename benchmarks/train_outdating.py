"""Fine-tune a small NLI model to tell whether a later sentence outdates an earlier one, and write it into the package.

pip install torch transformers onnx
python -m benchmarks.train_outdating    # about 15 minutes on two cores

A line of data/outdating has five model-written sentences: a statement, two that outdate it and two that do not.
In a file whose name starts with "compatible", all five hold together.
"""

import itertools
import json
import random
import tempfile
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.pairs import CHANGES, pairs
from wdma_core.models import outdating
from wdma_core.models.minilm import MiniLM

BASE = "cross-encoder/nli-deberta-v3-xsmall"
DATA = Path(__file__).parent / "data" / "outdating"
EPOCHS, RATE, BATCH, FROZEN_LAYERS = 2, 1e-4, 32, 3
COMMONEST_TOKENS = 10_000
COMPATIBLE_PER_LINE = 4
# These are few, and hold what the model finds hardest.
TIMES_SEEN = {"asides": 2, "exceptions": 2, "compatible_records": 2, "compatible_opinions": 4}
STRANGER_COSINES = (0.25, 0.42)  # nearer than that, another line's sentence may truly outdate


def examples(rng):
    rows = [(pair["earlier"], pair["later"], pair["label"] in CHANGES) for pair in pairs("tuning")]
    groups = []
    for path in sorted(DATA.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            five, times = line.split(" | "), TIMES_SEEN.get(path.stem, 1)
            if path.stem.startswith("compatible"):
                chosen = rng.sample(list(itertools.permutations(five, 2)), times * COMPATIBLE_PER_LINE)
                rows += [(*two, False) for two in chosen]
            else:
                rows += [(five[0], later, number < 2) for number, later in enumerate(five[1:])] * times
                groups.append(five)
    return rows + strangers(groups, rng)


def strangers(groups, rng):
    """A real change, beside a statement on some nearby matter that it leaves alone."""
    earlier, later = [five[0] for five in groups], [rng.choice(five[1:3]) for five in groups]
    embedder = MiniLM()
    cosines = embedder.embed(later) @ embedder.embed(earlier).T
    np.fill_diagonal(cosines, 0)
    near = [np.flatnonzero((row > STRANGER_COSINES[0]) & (row < STRANGER_COSINES[1])) for row in cosines]
    return [(earlier[rng.choice(found)], text, False) for text, found in zip(later, near, strict=True) if len(found)]


def small_tokenizer(texts):
    """Return a tokenizer without the rare words, which would be most of the file, and the ids that it keeps."""
    full = AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    pieces = json.loads(full.to_str())["model"]["vocab"]
    used = {id for encoding in full.encode_batch(texts) for id in encoding.ids}
    kept = [
        id
        for id, (piece, _) in enumerate(pieces)
        if id in used or id < COMMONEST_TOKENS or (len(bare := piece.removeprefix("▁")) <= 2 and bare.isascii())
    ]
    small = Tokenizer(models.Unigram([tuple(pieces[id]) for id in kept], unk_id=full.token_to_id("[UNK]")))
    small.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Replace(Regex(r"\s+"), " ")])
    small.pre_tokenizer = pre_tokenizers.Metaspace()
    marks = [(mark, full.token_to_id(mark)) for mark in ("[CLS]", "[SEP]")]
    small.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=marks)
    return small, kept


class Judge(torch.nn.Module):
    """DeBERTa, spelt out so that it handles only the distances that occur, which is several times as fast."""

    def __init__(self, kept_ids):
        super().__init__()
        base = AutoModelForSequenceClassification.from_pretrained(BASE).float()
        table, encoder = base.deberta.embeddings, base.deberta.encoder
        self.words = torch.nn.Embedding.from_pretrained(table.word_embeddings.weight[kept_ids])
        self.norm, self.layers, self.pool, self.head = table.LayerNorm, encoder.layer, base.pooler, base.classifier
        self.register_buffer("distances", encoder.get_rel_embedding().detach()[128:-128].clone())
        for part in (self.norm, self.layers[:FROZEN_LAYERS]):
            part.requires_grad_(False)

    def forward(self, input_ids, mask=None):
        """Return the log odds of a contradiction."""
        length, middle = input_ids.shape[1], self.distances.shape[0] // 2
        distances = self.distances[None, middle - length : middle + length]
        apart = torch.arange(length)[:, None] - torch.arange(length) + length
        states = self.norm(self.words(input_ids))
        for layer in self.layers:
            states = self.through(layer, states, distances, apart, mask)
        logits = self.head(self.pool(states))
        return logits[:, 0] - logits[:, 1:].logsumexp(1)

    @staticmethod
    def through(layer, states, distances, apart, mask):
        own, after = layer.attention.self, layer.attention.output

        batch, length, width = states.shape
        rows = torch.cat([states.reshape(1, -1, width), distances], 1)  # a matrix used twice would not be quantised

        def heads(part):
            both = part(rows).reshape(-1, own.num_attention_heads, own.attention_head_size)
            of_words = both[: batch * length].reshape(batch, length, own.num_attention_heads, -1)
            return of_words.transpose(1, 2), both[None, batch * length :].transpose(1, 2)

        (query, distance_query), (key, distance_key) = heads(own.query_proj), heads(own.key_proj)
        value = own.value_proj(states).reshape(batch, length, own.num_attention_heads, -1).transpose(1, 2)
        scores = query @ key.transpose(2, 3)
        apart = apart.expand_as(scores)
        scores = scores + (query @ distance_key.transpose(2, 3)).gather(3, apart)
        scores = scores + (distance_query @ key.transpose(2, 3)).gather(2, apart)
        scores = scores * (3 * own.attention_head_size) ** -0.5
        scores = scores if mask is None else scores.masked_fill(~mask[:, None, None], -1e4)
        states = after.LayerNorm(states + after.dense((scores.softmax(-1) @ value).transpose(1, 2).flatten(2)))
        return layer.output.LayerNorm(states + layer.output.dense(layer.intermediate(states)))


def batches(encoded, rng):
    """Examples of about one length go together, which saves padding."""
    ordered = sorted(encoded, key=lambda row: len(row[0]) + 6 * rng.random())
    starts = list(range(0, len(ordered), BATCH))
    rng.shuffle(starts)
    for start in starts:
        ids, labels = zip(*ordered[start : start + BATCH], strict=True)
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in ids], batch_first=True)
        yield (ids, ids != 0), torch.tensor(labels, dtype=torch.float)


def train(model, encoded, rng):
    steps = EPOCHS * -(-len(encoded) // BATCH)
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(16 * step / steps, 1 - step / steps))
    model.train()
    for epoch in range(EPOCHS):
        losses = []
        for inputs, labels in batches(encoded, rng):
            # Softened labels keep the chances apart near 1, where the thresholds are.
            loss = functional.binary_cross_entropy_with_logits(model(*inputs), 0.01 + 0.98 * labels)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)
    model.eval()


def export(model, tokenizer):
    example, axes = torch.ones((1, 9), dtype=torch.long), {"input_ids": {1: "tokens"}}
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder, "full.onnx")
        torch.onnx.export(model, example, full, input_names=[*axes], dynamic_axes=axes, opset_version=17, dynamo=False)
        # Seven bits, since processors without VNNI overflow on eight.
        quantize_dynamic(full, outdating.WEIGHTS, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    outdating.TOKENIZER.write_text(tokenizer.to_str() + "\n", encoding="utf-8")


def encode(tokenizer, rows):
    return [(outdating.joined(*(tokenizer.encode(text).ids for text in row[:2])), row[2]) for row in rows]


if __name__ == "__main__":
    rng = random.Random(0)
    torch.manual_seed(0)
    rows = examples(rng)
    tokenizer, kept_ids = small_tokenizer([text for row in rows for text in row[:2]])
    model = Judge(kept_ids)
    train(model, encode(tokenizer, rows), rng)
    export(model, tokenizer)
    print(f"Trained on {len(rows)} pairs, and wrote {outdating.WEIGHTS.stat().st_size / 1e6:.1f} MB")
