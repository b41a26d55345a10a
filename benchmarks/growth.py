"""How cost grows with one user's memories, with users, and with waiting triggers.

python -m benchmarks.growth sizes FOLDER     one user at 1,000, 10,000 and 100,000 memories. FOLDER keeps the stores.
python -m benchmarks.growth pages FOLDER     each call of the inspector at those 100,000
python -m benchmarks.growth import FOLDER    import 100,000 messages with the CLI, interrupting it once
python -m benchmarks.growth users [COUNT]    2,000 users, under a limit of 1,024 open files
python -m benchmarks.growth triggers         with and without 10,000 waiting triggers
"""

import json
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import chat_texts, text
from benchmarks.filler import filled
from benchmarks.speed import each_in_ms, in_turns, megabytes_in, peak_megabytes, timed
from wdma_core import MemoryStore, Status
from wdma_core.process import caches
from wdma_core.records.retention import Tier
from wdma_inspector.api import Api

MESSAGES = 100_000
OPENINGS = 9


def resident_megabytes(pid):
    return int(subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True).stdout or 0) // 1000


def big_import(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    transcript = Path(folder, "chat.jsonl")
    transcript.write_text(
        "".join(json.dumps({"role": "user", "content": each}) + "\n" for each in text.sentences(MESSAGES, 0))
    )
    command = [
        sys.executable,
        "-m",
        "wdma_cli",
        "import",
        transcript,
        "--user",
        "big",
        "--store",
        Path(folder, "store"),
    ]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on that it ignores it
    with subprocess.Popen(command) as process:
        time.sleep(30)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    start, samples = time.monotonic(), []
    with subprocess.Popen(command) as process:
        while time.sleep(5) or process.poll() is None:
            samples.append(resident_megabytes(process.pid))
    print(
        f"Resumed for {time.monotonic() - start:.0f} s.",
        f"Resident MB over time: {samples[2 :: max(1, len(samples) // 10)]}, peak {max(samples)}",
    )


def first_recall(folder, request):
    """Time a user's first recall from a store that has just been opened, and has served one other user."""
    caches.empty_all()
    with MemoryStore.open(folder, create=False) as store:
        store.memory(user="other").recall("Where is my kayak?")
        return each_in_ms(store.memory(user="big").recall, [(request,)])[0]


def sizes(folder, *counts):
    print("| Memories | First recall, ms | Later recalls, ms | With `where=`, ms | Disk, MB |")
    print("|---|---|---|---|---|")
    for count in map(int, counts or (1_000, 10_000, MESSAGES)):
        kept, asked = filled(folder, count), [(each,) for each in chat_texts.requests(150)]
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(kept, Path(scratch, "store"))
            first = median(first_recall(copy, *request) for request in asked[50 : 50 + OPENINGS])
            with MemoryStore.open(copy) as store:
                memory = store.memory(user="big")
                each_in_ms(memory.recall, asked[:50])  # by now Chroma is loaded, if the store needs it
                later = timed(memory.recall, asked[50:100])[0]
                filtered = timed(partial(memory.recall, where={"topic": 3}), asked[100:150])[0]
        figures = " | ".join(f"{each:.0f}" for each in (first, later, filtered, megabytes_in(kept)))
        print(f"| {count:,} | {figures} |", flush=True)
    print(f"Peak memory: {peak_megabytes():.0f} MB")


def pages(folder):
    with MemoryStore.open(filled(folder, MESSAGES), create=False) as store:
        api, newest = Api(store), store.memory(user="big").list(limit=1)[0]
        calls = [
            *[("ask", {"query": query}) for query in text.questions(2, seed=1)],  # the first loads the user's index
            ("memories", {}),
            ("memories", {"page": 20}),
            ("memories", {"search": "kayak in Porto"}),
            *[("memories", {"tier": tier.value}) for tier in Tier],
            *[("memories", {"status": status.value}) for status in Status],
            ("detail", {"id": newest.id}),
            *[(name, {}) for name in ("turns", "profile", "waiting", "learning", "audit")],
        ]
        for name, options in calls:
            (taken,) = each_in_ms(partial(getattr(api, name), **options), [("big",)])
            print(f"{taken:6.0f} ms  {name} {options or ''}", flush=True)


def users(count="2000"):
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
        names = [f"user{number}" for number in range(int(count))]
        for number, name in enumerate(names):
            store.memory(user=name).remember_many({"text": each} for each in text.sentences(3, number))
        store.maintain()
        recall = timed(
            lambda name, query: store.memory(user=name).recall(query),
            zip(names[::5], text.questions(400, 0), strict=False),
        )
        remember = timed(
            lambda name, each: store.memory(user=name).remember(each),
            zip(names[::5], text.sentences(400, -1), strict=False),
        )
        files = len(list(Path("/dev/fd").iterdir()))
    print(
        f"{count} users: recall {recall[0]:.1f} ms, remember {remember[0]:.1f} ms,",
        f"{files} open files, {peak_megabytes():.0f} MB",
    )


def triggers():
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
        plain, watched = store.memory(user="plain"), store.memory(user="watched")
        for memory in (plain, watched):
            ids = [receipt.id for receipt in memory.remember_many({"text": each} for each in text.sentences(1000, 0))]
        for number in range(10_000):
            when, options = [
                ("superseded", {"memory_id": ids[number % len(ids)]}),
                ("created", {"where": {"ticket": number}}),
                ("time", {"at": "2999-01-01"}),
                ("heat_below", {"memory_id": ids[number % len(ids)], "level": 0.05}),
            ][number % 4]
            watched.add_trigger(when, {"do": "alert", "value": "Look."}, **options)
        store.maintain()
        for call, inputs in (("recall", text.questions(400, 1)), ("remember", text.sentences(400, 1))):
            without, with_them = in_turns([getattr(plain, call), getattr(watched, call)], inputs)
            print(f"{call}: {without:.2f} ms without, {with_them:.2f} ms with ({with_them / without - 1:+.1%})")


if __name__ == "__main__":
    {"import": big_import, "sizes": sizes, "pages": pages, "users": users, "triggers": triggers}[sys.argv[1]](
        *sys.argv[2:]
    )
