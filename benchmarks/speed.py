"""WDMA beside mem0, langchain-chroma and bare embedding: make bench

Each system has a process of its own, the same int8 MiniLM and the same texts. They take turns of a few calls each,
so that a change in the machine's speed touches all alike. On a busy machine, BENCH_CLOCK=cpu times calls by the
processor, which leaves out waiting for the disk.
"""

import argparse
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

from benchmarks import chat_texts

ROOT = Path(__file__).parent.parent
PEERS = ROOT / ".venv-peers" / "bin" / "python"
CLOCK = time.process_time if os.environ.get("BENCH_CLOCK") == "cpu" else time.perf_counter
ROUND = 10
WARMING = 10  # calls of each kind, which load the models and are not counted
FILLED_AS = {"WDMA without revision": "WDMA"}


def each_in_ms(call, arguments):
    times = []
    for each in arguments:
        start = CLOCK()
        call(*each)
        times.append((CLOCK() - start) * 1000)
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


def megabytes_in(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def rounds(options):
    """Yield the name of each round's call, and the arguments of each time that it is made."""
    users, count = [f"user{n}" for n in range(options.users)], WARMING + options.calls
    unseen = chat_texts.unseen()
    calls = {
        "recall": [(users[n % len(users)], each) for n, each in enumerate(chat_texts.requests(3 * count))],
        "remember": [(users[n % len(users)], each) for n, each in enumerate(unseen[:count])],
        "turn": [(users[chat % len(users)], chat, *said) for chat, *said in chat_texts.turns(count)],
    }
    for call, arguments in calls.items():
        yield from ((call, arguments[start : start + ROUND]) for start in range(0, len(arguments), ROUND))
    yield "load", [("newcomer", unseen[-options.calls :])]


def fill(system, options):
    for user in range(options.users):
        system.fill(f"user{user}", chat_texts.stored(options.memories, seed=user))
    system.close()


def serve(system, _options):
    """Make the calls that the parent sends, and answer with what they took."""
    system.recall("user0", "Where is my kayak?")
    print(flush=True)
    while line := sys.stdin.readline().strip():
        call, arguments = json.loads(line)
        print(json.dumps(each_in_ms(getattr(system, call), arguments)), flush=True)
    system.close()
    print(peak_megabytes())


def start(role, name, folder, options):
    from benchmarks.systems import MODEL_FOLDER
    from wdma_core.models.minilm import default_files

    python = PEERS if name in ("mem0", "langchain-chroma") else sys.executable
    sizes = ["--users", str(options.users), "--memories", str(options.memories)]
    command = [python, "-m", "benchmarks.speed", "--role", role, "--system", name, "--folder", folder, *sizes]
    quiet = {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}
    settings = {MODEL_FOLDER: os.environ.get(MODEL_FOLDER) or str(default_files()[0].parent)} | quiet
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | settings, text=True, **pipes)


def filled(name, root, options):
    folder = Path(root, FILLED_AS.get(name, name))
    if not folder.exists():
        folder.mkdir(parents=True)
        assert start("fill", name, folder, options).wait() == 0
    return folder


def compare(stores, scratch, options):
    processes, startup = {}, {}
    for name, store in stores.items():
        folder, began = shutil.copytree(store, Path(scratch, "copies", name)), time.perf_counter()
        processes[name] = start("serve", name, folder, options)
        processes[name].stdout.readline()
        startup[name] = time.perf_counter() - began
    times = {name: {} for name in stores}
    for call, arguments in rounds(options):
        for name, process in processes.items():
            print(json.dumps([call, arguments]), file=process.stdin, flush=True)
            times[name].setdefault(call, []).extend(json.loads(process.stdout.readline()))
    print("| | Recall, ms | Remember, ms | Turn, ms | Import, texts/s | Start-up, s | Peak memory, MB | Disk, MB |")
    print("|---|---|---|---|---|---|---|---|")
    figures = {}
    for name, process in processes.items():
        rate = options.calls * 1000 / times[name].pop("load")[0]
        spreads = {call: percentiles(taken[WARMING:]) for call, taken in times[name].items()}
        peak, disk = float(process.communicate("\n")[0]), megabytes_in(stores[name])
        pairs = " | ".join("{:.1f} / {:.1f}".format(*each) for each in spreads.values())
        print(f"| {name} | {pairs} | {rate:.0f} | {startup[name]:.1f} | {peak:.0f} | {disk:.1f} |")
        figures[name] = {call: each[0] for call, each in spreads.items()} | {
            "import": rate,
            "memory": peak,
            "disk": disk,
        }
    for own in (name for name in figures if name.startswith("WDMA")):
        for other in (name for name in figures if not name.startswith("WDMA")):
            ratios = (
                f"{what} {figures[own][what] / theirs:.2f} ×" for what, theirs in figures[other].items() if theirs
            )
            print(f"{own} against {other}: {', '.join(ratios)}")


def main():
    from benchmarks.systems import SYSTEMS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=3)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=150, help="writes, turns and imported texts, of at most 290")
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="the systems to run")
    parser.add_argument("--folder", help="keep the filled stores here, for the next run")
    parser.add_argument("--role", choices=["fill", "serve"], help="fill: only fill the stores")
    parser.add_argument("--system", choices=SYSTEMS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.system:
        {"fill": fill, "serve": serve}[options.role](SYSTEMS[options.system](options.folder), options)
        return
    with tempfile.TemporaryDirectory() as scratch:
        stores = {name: filled(name, options.folder or scratch, options) for name in options.only}
        if options.role != "fill":
            compare(stores, scratch, options)


if __name__ == "__main__":
    main()
