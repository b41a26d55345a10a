"""Kill writers at random moments, and crowd a store with processes.

python -m benchmarks.faults kills [COUNT]
python -m benchmarks.faults crowd [sqlite|postgres]
"""

import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks import text
from tests import servers
from tests.helpers import hashed_words
from wdma_core import MemoryStore, Policy

BUSY = Policy(
    search={"index_batch": 16, "exact_window": 32}, upkeep={"interval_seconds": 0.05}, retention={"critical": False}
)
EVERYTHING = 10_000_000


def start(*arguments):
    command = [sys.executable, "-m", "benchmarks.faults", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parent.parent)


def victim(folder, run):
    """Write, forget, erase and maintain for ever, saying what is about to happen and what has."""
    rng = random.Random(run)
    with MemoryStore.open(folder, embedder=hashed_words, policy=BUSY) as store:
        store.memory(user="warm").remember("Parcel first arrived")  # so that no kill is spent on loading
        print("ready", flush=True)
        for number in itertools.count():
            user, word = f"user{rng.randrange(3)}", f"zq{run}x{number}y"
            id = store.memory(user=user).remember(f"Parcel {word} arrived").id
            print("stored", user, word, flush=True)
            if (chance := rng.random()) < 0.1:
                print("forgetting", user, word, flush=True)
                store.memory(user=user).forget(id)
                print("forgot", user, word, flush=True)
            elif chance < 0.105:
                print("erasing", user, "-", flush=True)
                store.memory(user=user).erase()
                print("erased", user, "-", flush=True)
            elif chance < 0.15:
                store.maintain()


def kills(folder, count, seed):
    rng, result, kept, gone = random.Random(seed), Counter(), {}, set()
    for run in range(count):
        with start("victim", folder, run) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(rng.uniform(0.01, 0.5))
            assert process.poll() is None, "the writer died by itself"
            process.kill()
            lines = [line.split() for line in process.stdout if line.endswith("\n")]
        doomed = set()
        result["killed while erasing"] += bool(lines) and lines[-1][0] in ("forgetting", "erasing")
        for event, user, word in lines:
            if event == "stored":
                kept[word] = user
                result["acknowledged"] += 1
            elif event in ("forgetting", "erasing"):
                doomed = {word} if event == "forgetting" else {each for each, owner in kept.items() if owner == user}
                kept = {each: owner for each, owner in kept.items() if each not in doomed}
            else:
                gone |= doomed
        with MemoryStore.open(folder, embedder=hashed_words, policy=BUSY) as store:
            present = {
                item.text.split()[1]
                for user in store.users()
                for item in store.memory(user=user).list(limit=EVERYTHING)
            }
            latest = list(kept.items())[-3:]
            result["lost"] += len(kept.keys() - present)
            result["lost"] += sum(
                word not in store.memory(user=user).recall(f"Parcel {word}").text for word, user in latest
            )
            result["failed verification"] += not store.verify().ok
        files = b" ".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())
        on_disk = {word.decode() for word in re.findall(rb"zq\d+x\d+y", files)}
        result["back from erasure"] += len(gone & (present | on_disk))
    return result


def member(location, chroma, number, seconds):
    with MemoryStore.open(location, chroma=chroma or None) as store:
        ids, asked = [], text.questions(50, seed=int(number))
        memory = store.memory(user=f"user{int(number) % 2}")
        memory.recall(asked[0])
        said, end = text.sentences(20_000, seed=int(number)), time.monotonic() + float(seconds)
        while time.monotonic() < end:
            ids.append(memory.remember(said[len(ids)]).id)
            memory.recall(asked[len(ids) % len(asked)])
        print(json.dumps(ids))


def crowd(location, processes, seconds, chroma=""):
    members = [start("member", location, chroma, number, seconds) for number in range(processes)]
    outputs = [process.communicate()[0] for process in members]
    ids = [id for output in outputs for id in json.loads(output or "[]")]
    with MemoryStore.open(location, chroma=chroma or None) as store:
        present = {item.id for user in store.users() for item in store.memory(user=user).list(limit=EVERYTHING)}
        failed = sum(process.returncode != 0 for process in members) + (not store.verify().ok)
    return {
        "writes": len(ids),
        "write and recall pairs a second": len(ids) / seconds,
        "lost": len(set(ids) - present),
        "failed": failed,
    }


if __name__ == "__main__":
    role, *arguments = sys.argv[1:]
    if role in ("victim", "member"):
        {"victim": victim, "member": member}[role](*arguments)
        sys.exit()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if role == "kills":
            print(dict(kills(folder, int(arguments[0]) if arguments else 200, seed=0)))
        elif arguments == ["postgres"]:
            postgres, chroma = stack.enter_context(servers.Postgres()), stack.enter_context(servers.Chroma(folder))
            print(crowd(postgres.new_database(), 8, 60, chroma.url))
        else:
            print(crowd(folder, 8, 60))
