"""Kill writers at random moments, and crowd a store with processes.

python -m benchmarks.faults kills [COUNT]
python -m benchmarks.faults crowd [sqlite|postgres] [SECONDS] [unrevised]
"""

import json
import multiprocessing
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks import text
from benchmarks.victims import BUSY, migrating_victim, victim
from tests import servers
from tests.helpers import hashed_words
from tests.storage import released
from wdma_core import MemoryStore, Policy

EVERYTHING = 10_000_000
WARMING = 3  # writes of each process in a crowd, which load the models and are not counted
KILLS_PER_STORE = 40  # of which one is of a migration


def start(*arguments):
    command = [sys.executable, "-m", "benchmarks.faults", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parent.parent)


def killed(target, folder, run, seconds):
    """Run a victim, kill it after some seconds, and return what it said."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.preloaded"])
    heard, say = context.Pipe(duplex=False)
    process = context.Process(target=target, args=(folder, run, say))
    process.start()
    say.close()
    assert heard.recv() == "ready"
    time.sleep(seconds)
    assert process.is_alive(), "the victim died by itself"
    process.kill()
    process.join()
    lines = []
    with heard, suppress(EOFError):
        while True:
            lines.append(heard.recv())
    return lines


def killed_migration(folder, run, seconds):
    kept = released.KEPT / "format_1_full"
    was_done = bool(killed(migrating_victim, shutil.copytree(kept, folder), run, seconds))
    with MemoryStore.open(folder) as store:
        found = {each["id"] for each in released.contents(store)["memories"]}
        lost = {each["id"] for each in json.loads((kept / "expected.json").read_text())["memories"]} - found
        return {"killed while migrating": not was_done, "lost": len(lost), "failed verification": not store.verify().ok}


def kills(root, count, seed):
    rng, result = random.Random(seed), Counter()
    for first in range(0, count, KILLS_PER_STORE):
        result.update(kills_of_one_store(Path(root, str(first)), range(first, count)[: KILLS_PER_STORE - 1], rng))
        result.update(killed_migration(Path(root, f"released{first}"), first, rng.uniform(0, 0.6)), kills=1)
    return result


def kills_of_one_store(folder, runs, rng):
    result, kept, gone = Counter(), {}, set()
    for run in runs:
        lines, doomed = killed(victim, folder, run, rng.uniform(0.005, 0.15)), set()
        result["kills"] += 1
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
        with MemoryStore.open(folder, embedder=hashed_words, policy=BUSY.but(upkeep={"background": False})) as store:
            present = {
                item.text.split()[1]
                for user in store.users()
                for item in store.memory(user=user).list(limit=EVERYTHING)
            }
            result["lost"] += len(kept.keys() - present)
            for word, user in list(kept.items())[-1:]:
                result["lost"] += word not in store.memory(user=user).recall(f"Parcel {word}").text
            result["failed verification"] += run == runs[-1] and not store.verify().ok
        files = b" ".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())
        on_disk = {word.decode() for word in re.findall(rb"zq\d+x\d+y", files)}
        result["back from erasure"] += len(gone & (present | on_disk))
    return result


def member(location, chroma, number, seconds, revision):
    policy = Policy(revision={"enabled": revision == "True"})
    with MemoryStore.open(location, chroma=chroma or None, policy=policy) as store:
        ids, asked = [], text.questions(50, seed=int(number))
        memory = store.memory(user=f"user{int(number) % 2}")
        said = text.sentences(20_000, seed=int(number))
        ids += [memory.remember(each).id for each in said[:WARMING]]
        memory.recall(asked[0])
        end, cpu = time.monotonic() + float(seconds), time.process_time()
        while time.monotonic() < end:
            ids.append(memory.remember(said[len(ids)]).id)
            memory.recall(asked[len(ids) % len(asked)])
        print(json.dumps({"ids": ids, "cpu": time.process_time() - cpu}))


def crowd(location, processes, seconds, chroma="", *, revision=True):
    members = [start("member", location, chroma, number, seconds, revision) for number in range(processes)]
    outputs = [json.loads(process.communicate()[0] or '{"ids": [], "cpu": 0}') for process in members]
    ids, cpu = [id for output in outputs for id in output["ids"]], sum(output["cpu"] for output in outputs)
    pairs = len(ids) - WARMING * processes
    with MemoryStore.open(location, chroma=chroma or None) as store:
        present = {item.id for user in store.users() for item in store.memory(user=user).list(limit=EVERYTHING)}
        failed = sum(process.returncode != 0 for process in members) + (not store.verify().ok)
    return {
        "writes": pairs,
        "write and recall pairs a second": round(pairs / seconds, 1),
        "the processes' CPU ms a pair": round(1000 * cpu / max(1, pairs)),
        "cores that they kept busy": round(cpu / seconds, 2),
        "lost": len(set(ids) - present),
        "failed": failed,
    }


if __name__ == "__main__":
    role, *arguments = sys.argv[1:]
    if role == "member":
        sys.exit(member(*arguments))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if role == "kills":
            print(dict(kills(folder, int(arguments[0]) if arguments else 200, seed=0)))
        else:
            location, chroma = folder, ""
            if "postgres" in arguments:
                location = stack.enter_context(servers.Postgres()).new_database()
                chroma = stack.enter_context(servers.Chroma(folder)).url
            seconds = next((int(each) for each in arguments if each.isdigit()), 60)
            print(crowd(location, 8, seconds, chroma, revision="unrevised" not in arguments))
