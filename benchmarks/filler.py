"""Big stores that are cheap to make: 1,000 chat messages, stored without revision, among filler that no model reads.

A filler's words are drawn from the messages, and its vector is a mix of three of theirs.
"""

import random
import shutil
from pathlib import Path

import numpy as np

from benchmarks import chat_texts
from wdma_core import MemoryStore, Policy
from wdma_core.kernel.work import new_id, reading, write
from wdma_core.records.memory import Entry
from wdma_core.text.terms import terms_of

REAL, TOPICS, PER_SESSION, AT_ONCE = 1000, 10, 20, 1000
QUIET = Policy(upkeep={"background": False}, revision={"enabled": False})


def filled(root, count):
    """Return the folder of a store whose user `big` has so many memories. It is made only once."""
    folder, draft = Path(root, str(count)), Path(root, "unfinished")
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        if count > REAL:
            shutil.copytree(filled(root, REAL), draft)
        with MemoryStore.open(draft, policy=QUIET) as store:
            _add_filler(store, count - REAL) if count > REAL else _add_messages(store, count)
            store.maintain()
        draft.rename(folder)
    return folder


def _add_messages(store, count):
    store.memory(user="other").remember("My kayak is in the shed.")
    store.memory(user="big").remember_many(
        {"text": text, "session": str(n // PER_SESSION), "metadata": {"topic": n % TOPICS}}
        for n, text in enumerate(chat_texts.stored(count, seed=0))
    )


def _add_filler(store, count):
    access, rng = store.memory(user="big")._access, random.Random(0)
    with reading(access) as work:
        real = [each for each in work.tx.memories.after(-1, REAL) if not (each.parts or each.parent)]
        vectors = [each.vector for each in work.tx.memories.entries(record.seq for record in real).values()]
    words = [word for record in real for word in record.text.split()]
    plain = next(each for each in real if not (each.retention.critical or each.revision.passing or each.speech.muted))

    def made(n):
        text, (first, second, third) = " ".join(rng.choices(words, k=12)), rng.sample(vectors, 3)
        labels = {"session": f"filler {n // PER_SESSION}", "metadata": {"topic": n % TOPICS}}
        vector = first + second - third
        entry = Entry(terms_of(text), vector / np.linalg.norm(vector))
        return plain.but(id=new_id(), text=text, sentences=(), **labels), entry, None

    def add(work, start):
        work.tx.memories.insert_many([made(n) for n in range(start, min(count, start + AT_ONCE))])
        work.state.reviewed = work.state.next_seq

    for start in range(0, count, AT_ONCE):
        write(access, add, start)
