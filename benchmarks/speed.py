"""WDMA beside mem0, langchain-chroma and bare embedding: make bench

Each system runs in a process of its own, one after the other, with the same int8 MiniLM and the same texts.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from benchmarks import text
from benchmarks.systems import SYSTEMS

ROOT = Path(__file__).parent.parent
PEERS = ROOT / ".venv-peers" / "bin" / "python"
TIMED = 400


def timed(call, arguments):
    """Return the median and the 95th percentile, in milliseconds."""
    times = []
    for each in arguments:
        start = time.perf_counter()
        call(*each)
        times.append((time.perf_counter() - start) * 1000)
    cuts = quantiles(times, n=20)
    return cuts[9], cuts[18]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(name, folder, users, memories):
    system = SYSTEMS[name](folder)
    said = {f"user{n}": text.sentences(memories + TIMED, seed=n) for n in range(users)}
    start = time.perf_counter()
    for user, sentences in said.items():
        system.load(user, sentences[:memories])
    rate = users * memories / (time.perf_counter() - start)
    turns = [f"user{n % users}" for n in range(TIMED)]
    recall = timed(system.recall, zip(turns, text.questions(TIMED, seed=0), strict=True))
    remember = timed(system.remember, [(user, said[user][memories + n]) for n, user in enumerate(turns)])
    system.close()
    disk = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6
    return {"recall": recall, "remember": remember, "rate": rate, "memory": peak_megabytes(), "disk": disk}


def in_own_process(name, *arguments):
    python = PEERS if name in ("mem0", "langchain-chroma") else sys.executable
    command = [python, "-m", "benchmarks.speed", "--system", name, *map(str, arguments)]
    quiet = os.environ | {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}
    return subprocess.run(command, cwd=ROOT, env=quiet, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(users, memories):
    results = {}
    print(
        "| | Recall p50 / p95, ms | Remember p50 / p95, ms | Import, texts/s | Start-up, s | Peak memory, MB | Disk, MB |"
    )
    print("|---|---|---|---|---|---|---|")
    for name in SYSTEMS:
        with tempfile.TemporaryDirectory() as folder:
            output = in_own_process(name, "--folder", folder, "--users", users, "--memories", memories)
            start = time.perf_counter()
            in_own_process(name, "--folder", folder, "--first-recall")
            startup = time.perf_counter() - start
        found = results[name] = json.loads(output.splitlines()[-1])
        pairs = " | ".join("{:.1f} / {:.1f}".format(*found[call]) for call in ("recall", "remember"))
        print(
            f"| {name} | {pairs} | {found['rate']:.0f} | {startup:.1f} | {found['memory']:.0f} | {found['disk']:.0f} |",
            flush=True,
        )
    for other in list(SYSTEMS)[1:]:
        ratios = (
            f"{call} {results['WDMA'][call][0] / results[other][call][0]:.2f} ×" for call in ("recall", "remember")
        )
        print(f"WDMA against {other}: {', '.join(ratios)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--system", choices=SYSTEMS, help="measure only this one, in this process")
    parser.add_argument("--folder")
    parser.add_argument("--first-recall", action="store_true")
    options = parser.parse_args()
    if options.first_recall:
        SYSTEMS[options.system](options.folder).recall("user0", "Where is my kayak?")
    elif options.system:
        print(
            json.dumps(measure(options.system, options.folder or tempfile.mkdtemp(), options.users, options.memories))
        )
    else:
        compare(options.users, options.memories)
