"""Score belief revision on model-labelled pairs of statements.

python -m benchmarks.pairs [NAME] [--misses] [--no-upkeep]

NAME is that of a file data/pairs_NAME.tsv. Without upkeep, only the rules have acted.
"""

import csv
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from wdma_core import MemoryStore

CHANGES = ("change", "ending", "correction", "conflict")
START = datetime(2025, 3, 3, 9, tzinfo=UTC)


def pairs(name):
    with (Path(__file__).parent / "data" / f"pairs_{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def score(name, report=lambda line: None, *, upkeep=True):
    counts = Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=lambda: START + timedelta(hours=2)) as store,
    ):
        told = [(pair, store.memory(user=str(number))) for number, pair in enumerate(pairs(name))]
        for pair, memory in told:
            memory.remember_many(
                [{"text": pair["earlier"], "at": START}, {"text": pair["later"], "at": START + timedelta(hours=1)}]
            )
        if upkeep:
            store.maintain()
        for pair, memory in told:
            statuses = {item.status for item in memory.list()}
            marked = bool(statuses & {"superseded", "disputed"})
            side = "changes" if pair["label"] in CHANGES else "compatible"
            counts.update({side: 1, f"{side} marked": marked, f"{side} superseded": "superseded" in statuses})
            if marked != (side == "changes"):
                report(f"{pair['label']:11} {pair['earlier']} | {pair['later']}")
    return counts


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if not name.startswith("-")] or ["plain_set_aside"]
    report = print if "--misses" in sys.argv else lambda line: None
    counts = score(names[0], report, upkeep="--no-upkeep" not in sys.argv)
    for side in ("changes", "compatible"):
        shares = (f"{counts[f'{side} {what}'] / counts[side]:.1%} {what}" for what in ("marked", "superseded"))
        print(f"{counts[side]} {side}: {', '.join(shares)}")
