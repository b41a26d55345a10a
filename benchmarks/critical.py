"""Score the recognition of critical statements, and the requests that they reach, on model-labelled sets.

python -m benchmarks.critical [tuning|set_aside] [--misses]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from wdma_core import MemoryStore


def rows(name):
    lines = (Path(__file__).parent / "data" / "critical" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split("|") for line in lines if "|" in line and not line.startswith("#")]


def score(name, report=lambda line: None):
    results = defaultdict(list)

    def note(measure, value, wanted, text):
        results[measure].append(value)
        if value != wanted:
            report(f"{measure}: {text}")

    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
        everything = store.memory(user="everything")
        for number, (domain, statement, request) in enumerate(row for row in rows(name) if row[1]):
            memory = store.memory(user=str(number))
            id = memory.remember(statement).id
            is_critical = id is not None and memory.heat(id).critical is not None
            if domain == "ordinary":
                note("ordinary taken for critical", is_critical, False, statement)
                continue
            note("critical recognised", is_critical, True, statement)
            everything.remember(statement, key=str(number))
            if request:
                note("reaches its request", bool(memory.recall(request).items), True, f"{statement} | {request}")
        for request in (row[2] for row in rows(name) if row[0] == "unrelated"):
            pushed = [item for item in everything.recall(request).items if any("missed" in why for why in item.reasons)]
            note("unrelated request gets one", bool(pushed), False, request)
    return {measure: (sum(values), len(values)) for measure, values in results.items()}


if __name__ == "__main__":
    name = next((name for name in sys.argv[1:] if not name.startswith("-")), "set_aside")
    for measure, (count, total) in score(name, print if "--misses" in sys.argv else lambda line: None).items():
        print(f"{measure}: {count} of {total}")
