"""The processes that `faults` kills."""

import itertools
import random
import time

from tests.helpers import hashed_words
from wdma_core import MemoryStore, Policy

BUSY = Policy(
    search={"index_batch": 16, "exact_window": 32}, upkeep={"interval_seconds": 0.05}, retention={"critical": False}
)
JUDGES_EVERY = 40  # loading the judge takes longer than all the rest of a run


def victim(folder, run, say):
    """Write, forget, erase and maintain for ever, saying what is about to happen and what has."""
    rng = random.Random(run)
    policy = BUSY.but(revision={"enabled": run % JUDGES_EVERY == JUDGES_EVERY - 2})
    with MemoryStore.open(folder, embedder=hashed_words, policy=policy) as store:
        store.memory(user="warm").remember(f"Parcel {run} arrived")  # so that no kill is spent on loading
        say.send("ready")
        for number in itertools.count():
            user, word = f"user{rng.randrange(3)}", f"zq{run}x{number}y"
            id = store.memory(user=user).remember(f"Parcel {word} arrived").id
            say.send(("stored", user, word))
            if (chance := rng.random()) < 0.25:
                say.send(("forgetting", user, word))
                store.memory(user=user).forget(id)
                say.send(("forgot", user, word))
            elif chance < 0.27:
                say.send(("erasing", user, "-"))
                store.memory(user=user).erase()
                say.send(("erased", user, "-"))
            elif chance < 0.32:
                store.maintain()


def migrating_victim(folder, _run, say):
    say.send("ready")
    MemoryStore.open(folder)
    say.send(("migrated", "-", "-"))
    time.sleep(60)
