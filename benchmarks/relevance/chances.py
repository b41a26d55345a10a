"""Fit the probe that finds lasting facts for a request, and the network that gives each candidate its chance."""

import random
import tempfile
from unittest.mock import patch

import numpy as np
import torch
from torch.nn import functional

from benchmarks.judge import affinity, examples
from benchmarks.relevance.histories import NOW, History, Request, histories
from benchmarks.relevance.roles import keywords_of, lines
from wdma_core import MemoryStore, Policy
from wdma_core.influence import relevance
from wdma_core.kernel.runtime import Runtime
from wdma_core.models import linear
from wdma_core.models.embedder import default_embedder
from wdma_core.text.terms import terms_of

UNREVISED = Policy(upkeep={"background": False}, revision={"enabled": False})
HIDDEN, NETWORKS, STEPS, BATCH = 24, 4, 2500, 1024
ALSO = 0.5
"""What a message counts for that bears on a request and is not needed."""
MERGED, EXCERPTS = 6, 12
HELD_OUT_EVERY = 6


def train_bearing():
    """A line of data/bearing is a lasting fact and some requests that it should shape."""
    pairs = examples.requests()
    turn, offset = affinity.fit(pairs, examples.chatter(), lambda texts: default_embedder().embed(texts))
    np.savez(relevance.BEARING, turn=turn.astype(np.float16), offset=offset.astype(np.float16))


def merged(group):
    """Make one long history of several. Another's message may well bear on advice, so that is left unlabelled."""
    rows = sorted((row for history in group for row in history.rows), key=lambda row: row["at"])
    return History("+".join(each.name for each in group), rows, [ask for each in group for ask in each.requests])


def excerpted(history, number):
    """Make a history of a few messages, as a new user has, with requests that they can and cannot answer."""
    answered = random.sample([ask for ask in history.requests if ask.needed], random.choice((1, 1, 2, 3)))
    names = {name for ask in answered for name in ask.needed}
    names |= {row["metadata"]["name"] for row in random.sample(history.rows, random.choice((0, 1, 2, 4, 8)))}
    rows = [row | {"session": row["session"] if number % 2 else None} for row in history.rows]
    rows = [row for row in rows if row["metadata"]["name"] in names]
    return History(f"{history.name}/{number}", rows, answered + random.sample(history.requests, 3))


def errands():
    """Make short histories of the practical details in data/bearing. A request needs the one on its own line."""
    rows = [line.split(" | ") for line in lines("details", "bearing")]
    others = [line.split(" | ")[0] for line in lines("tastes", "bearing")]
    for number, (detail, *requests) in enumerate(rows):
        said = [detail, *random.sample(others, random.choice((0, 1, 3)))]
        stored = [{"text": text, "at": NOW, "metadata": {"name": f"errand:{n}"}} for n, text in enumerate(said)]
        yield History(f"errand/{number}", stored, [Request("use", {"errand:0"}, set(), text) for text in requests[:2]])


def with_searches(history):
    """Add requests that are only a few words of the message that they need, or all of it."""
    needed = [ask for ask in history.requests if ask.kind == "ask" and ask.needed]
    searches = [ask._replace(text=keywords_of(ask.text)) for ask in random.sample(needed, min(3, len(needed)))]
    for row in random.sample([row for row in history.rows if len(terms_of(row["text"])) > 3], 2):
        text = random.choice([keywords_of(row["text"]), keywords_of(row["text"]), row["text"]])
        searches.append(Request("ask", {row["metadata"]["name"]}, set(), text))
    return history._replace(requests=history.requests + searches)


def weighed(store, history):
    """Return the inputs that each request gives the network, with the default model and as if without it."""
    memory, found = store.memory(history.name[:60]), []
    memory.remember_many(history.rows)
    names = {each["record"]["seq"]: each["record"]["metadata"]["name"] for each in exported(memory)}
    first = min(names, default=0)
    for request, is_default in ((each, own) for each in history.requests for own in (True, False)):
        if not is_default and random.random() > 0.3:
            continue
        with (
            patch.object(relevance, "inputs", wraps=relevance.inputs) as inputs,
            patch.object(relevance, "chances", lambda rows: np.zeros(len(rows))),
            patch.object(Runtime, "has_default_vectors", is_default),
            patch.object(store._runtime, "reader", store._runtime.reader if is_default else None),
        ):
            memory.preview(request.text)
        for query, *rest in (call.args for call in inputs.call_args_list):
            is_foreign = not is_default and random.random() < 0.3
            rows = relevance.inputs(query._replace(needs={}) if is_foreign else query, *rest)
            owners = {name.partition(":")[0] for name in request.needed}
            for row, name in zip(rows, (names[first + n] for n in rest[-1]), strict=True):
                is_known = request.kind in ("ask", "many", "task", "talk") or name.partition(":")[0] in owners
                if is_known or "+" not in history.name:
                    found.append((row, (name in request.needed) or ALSO * (name in request.also)))
    return found


def exported(memory):
    return ({"record": {"seq": 0} | each["record"]} for each in memory.export()["memories"])


def fit(rows, targets):
    """Fit several small networks, and return one that gives the mean of their log odds."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-3
    parts = []
    for _ in range(NETWORKS):
        first, last = torch.nn.Linear(rows.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)
        optimiser = torch.optim.AdamW([*first.parameters(), *last.parameters()], weight_decay=0.3)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=STEPS)
        for batch in torch.randint(len(rows), (STEPS, BATCH)):
            odds = last(functional.dropout(first((rows[batch] - mean) / spread).relu(), 0.1))[:, 0]
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(odds, targets[batch]).backward()
            optimiser.step(), schedule.step()
        scaled = first.weight / spread
        parts.append((scaled.T, first.bias - scaled @ mean, last.weight[0] / NETWORKS, last.bias / NETWORKS))
    arrays = [torch.cat(each, -1).detach().numpy() for each in zip(*parts, strict=True)]
    return dict(zip(("first", "first_offset", "last", "last_offset"), [*arrays[:3], arrays[3].sum()], strict=True))


def train_network():
    """One history in six is held out, to show how well the chances are calibrated."""
    everything = [with_searches(each) for each in histories()]
    held = everything[::HELD_OUT_EVERY]
    taught = [each for each in everything if each not in held]
    long = [merged(group) for group in groups_of(taught)]
    taught += [excerpted(each, number) for each in taught for number in range(EXCERPTS)]
    taught += errands()
    held += [excerpted(each, number) for each in held for number in range(EXCERPTS)]
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=lambda: NOW, policy=UNREVISED) as store,
    ):
        taught, held = ([row for each in group for row in weighed(store, each)] for group in (taught + long, held))
    columns = (torch.tensor(np.array(each, np.float32)) for each in zip(*taught, strict=True))
    np.savez(relevance.NETWORK, **fit(*columns))
    linear.shipped.cache_clear()
    rows, targets = map(np.array, zip(*held, strict=True))
    chances = relevance.chances(rows)
    for low, high in ((0, 0.02), (0.02, 0.1), (0.1, 0.3), (0.3, 0.6), (0.6, 1.01)):
        own = (chances >= low) & (chances < high)
        print(
            f"{own.sum()} held-out candidates were given {chances[own].mean():.3f}, and had {targets[own].mean():.3f}"
        )


def groups_of(some):
    """Put histories of one file together, since people who talk with each other do not mix with a lone user."""
    files = sorted({each.name.rstrip("0123456789") for each in some})
    alike = ([each for each in some if each.name.rstrip("0123456789") == file] for file in files)
    return [group[start : start + MERGED] for group in alike for start in range(0, len(group), MERGED)]
