"""Two years of daily use on a moved clock: python -m benchmarks.years"""

import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

from benchmarks import text
from benchmarks.governance.systems import Clock
from benchmarks.governance.wording import CRITICAL
from benchmarks.speed import in_turns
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
        print("day | memories | critical | hot, of the others | critical memories reached")
        for day, question in enumerate(text.questions(DAYS, seed=0), 1):
            for _ in range(A_DAY):
                clock.now += timedelta(minutes=3)
                memory.remember(next(said), session=str(day))
            for item in memory.recall(question).items[:1]:
                memory.feedback(item.id, "used")
            clock.now += timedelta(days=1, minutes=-3 * A_DAY)
            store.maintain()
            if day == 30:
                then = clock.now
                young = MemoryStore.open(
                    store.backup(Path(folder, ".copy")), clock=lambda then=then: then, policy=store.policy
                )
            if day in (30, 182, 365, 547, 638, 730):
                heats = [memory.heat(item.id) for item in memory.list(limit=100_000)]
                zones = Counter("critical" if heat.critical else heat.zone for heat in heats)
                reached = sum(word in memory.recall(requests.split("|")[0]).text for _, word, requests in CRITICAL)
                print(
                    f"{day} | {zones.total()} | {zones['critical']} | {zones['hot']} | {reached} of {len(CRITICAL)}",
                    flush=True,
                )
        with young:
            first, last = in_turns([young.memory(user="ana").recall, memory.recall], text.questions(200, seed=1))
        print(f"Median recall: {first:.1f} ms after a month, {last:.1f} ms at the end ({last / first:.2f} ×)")


if __name__ == "__main__":
    main()
