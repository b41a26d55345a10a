"""WDMA beside mem0, langchain-chroma and bare embedding: make bench

Each system has a process of its own, the same int8 MiniLM and the same texts. They take turns of a few calls each,
so that a change in the machine's speed touches all alike.
"""

import argparse
import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks import text
from benchmarks.systems import SYSTEMS

ROOT = Path(__file__).parent.parent
PEERS = ROOT / ".venv-peers" / "bin" / "python"
TIMED, ROUND = 400, 20
CALLS = ("recall", "remember")


def each_in_ms(call, arguments):
    times = []
    for each in arguments:
        start = time.perf_counter()
        call(*each)
        times.append((time.perf_counter() - start) * 1000)
    return times


def percentiles(times):
    """Return the median and the 95th."""
    return median(times), quantiles(times, n=20)[18]


def timed(call, arguments):
    return percentiles(each_in_ms(call, arguments))


def in_turns(calls, inputs):
    """Return each call's median. They alternate, so that the machine's drift touches all alike."""
    times = [[] for _ in calls]
    for number, each in enumerate(inputs):
        for call, taken in list(zip(calls, times, strict=True))[:: 1 if number % 2 else -1]:
            taken += each_in_ms(call, [(each,)])
    return [median(taken) for taken in times]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def said_by(user, count):
    return text.sentences(count, seed=user)


def fill(name, folder, users, memories):
    """Load all users but the last, whose import is timed later."""
    system = SYSTEMS[name](folder)
    for user in range(users - 1 if name != "embedding alone" else 0):
        system.load(f"user{user}", said_by(user, memories))
    system.close()


def serve(name, folder, users, memories):
    """Take one step each time the parent says so, and answer with what it took."""
    system = SYSTEMS[name](folder)
    system.recall("user0", "Where is my kayak?")
    answer(None)
    answer(each_in_ms(system.load, [(f"user{users - 1}", said_by(users - 1, memories))]))
    turns = [f"user{n % users}" for n in range(TIMED)]
    for user in turns[:users]:
        system.recall(user, "Where is my kayak?")
    for call, texts in ((system.recall, text.questions(TIMED, seed=0)), (system.remember, said_by(-1000, TIMED))):
        for start in range(0, TIMED, ROUND):
            answer(each_in_ms(call, list(zip(turns, texts, strict=True))[start : start + ROUND]))
    system.close()
    answer([peak_megabytes(), sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6])


def answer(value):
    print(json.dumps(value), flush=True)
    sys.stdin.readline()


def start(role, name, folder, options):
    python = PEERS if name in ("mem0", "langchain-chroma") else sys.executable
    sizes = ["--users", str(options.users), "--memories", str(options.memories)]
    command = [python, "-m", "benchmarks.speed", "--role", role, "--system", name, "--folder", folder, *sizes]
    quiet = os.environ | {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}
    return subprocess.Popen(command, cwd=ROOT, env=quiet, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def step(process):
    print(file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def compare(filled, scratch, options):
    processes, startup = {}, {}
    for name in SYSTEMS:
        if not Path(filled, name).exists():
            Path(filled, name).mkdir(parents=True)
            assert start("fill", name, Path(filled, name), options).wait() == 0
    if options.role == "fill":
        return
    for name in SYSTEMS:
        folder, began = shutil.copytree(Path(filled, name), Path(scratch, "copies", name)), time.perf_counter()
        processes[name] = start("serve", name, folder, options)
        processes[name].stdout.readline()
        startup[name] = time.perf_counter() - began
    rates = {name: options.memories * 1000 / step(process)[0] for name, process in processes.items()}
    times = {(call, name): [] for call in CALLS for name in SYSTEMS}
    for call, _, name in itertools.product(CALLS, range(TIMED // ROUND), SYSTEMS):
        times[call, name] += step(processes[name])
    print("| | Recall, ms | Remember, ms | Import, texts/s | Start-up, s | Peak memory, MB | Disk, MB |")
    print("|---|---|---|---|---|---|---|")
    for name, process in processes.items():
        pairs = " | ".join("{:.1f} / {:.1f}".format(*percentiles(times[call, name])) for call in CALLS)
        print(
            "| {} | {} | {:.0f} | {:.1f} | {:.0f} | {:.0f} |".format(
                name, pairs, rates[name], startup[name], *step(process)
            )
        )
        process.communicate()
    for other in list(SYSTEMS)[1:]:
        ratios = (f"{call} {median(times[call, 'WDMA']) / median(times[call, other]):.2f} ×" for call in CALLS)
        print(f"WDMA against {other}: {', '.join(ratios)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--folder", help="keep the filled stores here, for the next run")
    parser.add_argument("--role", choices=["fill", "serve"], help="fill: only fill the stores")
    parser.add_argument("--system", choices=SYSTEMS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.system:
        {"fill": fill, "serve": serve}[options.role](options.system, options.folder, options.users, options.memories)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(options.folder or scratch, scratch, options)
