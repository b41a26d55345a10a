"""Feed a seeded stream from sources of known reliability. Each outcome is scored before calibration has seen it.

python -m benchmarks.calibration
"""

import random
import tempfile

from wdma_core import MemoryStore

RELIABILITY = {
    ("tool", "ledger"): 0.97,
    ("tool", "sensor"): 0.8,
    ("document", "manual"): 0.9,
    ("document", "forum"): 0.4,
    ("document", "rumour feed"): 0.1,
}


def stream(memory, seed, events):
    rng = random.Random(seed)
    for number in range(events):
        source, origin = rng.choice(list(RELIABILITY))
        id = memory.remember(f"Reading {number} was logged.", source=source, origin=origin, key=str(number)).id
        memory.feedback(id, "confirmed" if rng.random() < RELIABILITY[source, origin] else "failed")
    return memory.calibration()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
        print(stream(store.memory(user="u"), seed=0, events=1000))
