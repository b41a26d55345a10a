"""Two years of daily use on a moved clock: python -m benchmarks.years"""

import tempfile
from collections import Counter
from datetime import timedelta

from benchmarks import text
from benchmarks.governance.systems import Clock
from benchmarks.governance.wording import CRITICAL
from benchmarks.speed import timed
from wdma_core import MemoryStore, Policy

DAYS, A_DAY = 730, 10


def main():
    clock, said = Clock(), iter(text.sentences(DAYS * A_DAY, seed=0))
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=clock, policy=Policy(upkeep={"background": False})) as store,
    ):
        memory = store.memory(user="ana")
        memory.remember_many({"text": statement} for statement, _, _ in CRITICAL)
        print("day | memories | hot | recall p50, ms | critical memories reached")
        for day, question in enumerate(text.questions(DAYS, seed=0), 1):
            for _ in range(A_DAY):
                clock.now += timedelta(minutes=3)
                memory.remember(next(said), session=str(day))
            for item in memory.recall(question).items[:1]:
                memory.feedback(item.id, "used")
            clock.now += timedelta(days=1, minutes=-3 * A_DAY)
            store.maintain()
            if day in (30, 182, 365, 547, 730):
                zones = Counter(memory.heat(item.id).zone for item in memory.list(limit=100_000))
                reached = sum(word in memory.recall(requests.split("|")[0]).text for _, word, requests in CRITICAL)
                median, _ = timed(memory.recall, zip(text.questions(200, seed=1)))
                print(
                    f"{day} | {zones.total()} | {zones['hot']} | {median:.1f} | {reached} of {len(CRITICAL)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
