"""Whether costs follow what is new, and whether one user's long work leaves room for the others.

python -m benchmarks.scaling costs [NAME...]             each kind of work at its usual size and at ten times that
python -m benchmarks.scaling odd [COUNT]                 the same for seeded texts that are no language
python -m benchmarks.scaling room [sqlite|postgres]      other users' recalls beside a hang, a big forget and a big text
"""

import itertools
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from statistics import median

from langchain.agents import create_agent

from benchmarks import text
from benchmarks.speed import each_in_ms
from tests import servers
from tests.helpers import MOTIFS, hashed_words
from wdma_adapters.langchain import WdmaMemory, WdmaMiddleware
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import MemoryStore, Policy

# The models' share is the same at any size, and would hide the growth of the rest.
PLAIN = {"embedder": hashed_words, "policy": Policy(upkeep={"background": False}, revision={"enabled": False})}
REPEATS = 15


def prose(characters, seed):
    return " ".join(text.sentences(characters // 50, seed))[:characters]


def ideographs(characters):
    rng = random.Random(0)
    return "。".join("".join(chr(0x4E00 + rng.randrange(2500)) for _ in range(19)) for _ in range(characters // 20))


def chat_of(count):
    said = text.sentences(count, "chat")
    return [{"role": ("user", "assistant")[n % 2], "content": each} for n, each in enumerate(said)]


def took(call):
    """Return the processor's time in ms, which other programs disturb less than the clock's."""
    start = time.process_time()
    call()
    return (time.process_time() - start) * 1000


def forgetting(store, scale):
    """Forget 50,000 characters beside 1,000 chat messages, for each 1,000 characters"""
    memory = store.memory(user="u")
    memory.chat("c").append(chat_of(1000 * scale))
    id = memory.remember(prose(50_000 * scale, 1)).id
    return took(lambda: memory.forget(id)) / (50 * scale)


def tool_calls(store, scale):
    """A turn of 5 tool calls, for each call, less the agent's own time"""

    def look_up(number: int) -> str:
        """Look a parcel up."""
        return f"Parcel {number} is in the depot at gate {number * 7}."

    def run(count, middleware):
        model = ScriptedChatModel(replies=[*([("look_up", {"number": n})] for n in range(count)), "Done."])
        agent = create_agent(model, [look_up], middleware=middleware)
        return took(lambda: agent.invoke({"messages": "Where are the parcels?"}, {"recursion_limit": 1000}))

    count = 5 * scale
    return median(run(count, [WdmaMiddleware(store, f"u{n}")]) - run(count, []) for n in range(3)) / count


def long_chat(store, scale):
    """A turn in a chat of 500 messages"""
    store.memory(user="u").chat("c").append(chat_of(500 * scale))
    memory = WdmaMemory(store=store, user="u", session="c", max_token_limit=4000)

    def turn(asked):
        memory.load_memory_variables({"input": asked})
        memory.save_context({"input": asked}, {"output": "I see."})

    return median(took(partial(turn, asked)) for asked in text.questions(REPEATS, 1))


def one_key(store, scale):
    """The last of 25 updates of one key"""
    memory = store.memory(user="u")
    times = [took(partial(memory.remember, f"The gauge reads {n}.", key="gauge")) for n in range(25 * scale)]
    return median(times[-REPEATS:])


def overwriting(store, scale):
    """Overwriting one value beside 300 memories, with the upkeep that follows"""
    store.memory(user="u").remember_many({"text": each} for each in text.sentences(300 * scale, 0))
    store.maintain()

    def overwrite(n):
        store.values.put("u", ["notes"], "today", {"n": n}, text=f"Note number {n}.")
        store.maintain()

    return median(took(partial(overwrite, n)) for n in range(REPEATS))


def chinese(store, scale):
    """Storing 100,000 Chinese characters, for each 1,000"""
    said = ideographs(100_000 * scale)
    return took(lambda: store.memory(user="u").remember(said)) / (100 * scale)


def odd_texts(store, count):
    """Print the texts whose cost grows most: runs of what the readers look for, stored and asked."""
    growth = []
    for seed in range(count):
        motif = "".join(random.Random(seed).choices(MOTIFS, k=1 + seed % 3)) if seed >= len(MOTIFS) else MOTIFS[seed]

        def cost(size, seed=seed, motif=motif):
            memory, said = store.memory(user=f"{seed} {size}"), (motif * size)[:size]
            storing = took(lambda: memory.remember_messages([("user", said), ("assistant", said)]))
            return storing + took(lambda: memory.recall(f"{said} why"))  # a blank query is refused

        small, large = cost(9_000), cost(90_000)
        growth.append((round(large / small, 1), round(large), motif))
    print("Ten times the text takes so many times as long, and so many ms:", *sorted(growth)[-8:], sep="\n")


COSTS = (forgetting, tool_calls, long_chat, one_key, overwriting, chinese)


def costs(*names):
    for work in (each for each in COSTS if each.__name__ in names or not names):
        times = []
        for scale in (1, 1, 10):  # the first loads what is needed
            with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder, **PLAIN) as store:
                times.append(work(store, scale))
        print(f"{work.__doc__}: {times[1]:.1f} ms, and at ten times the size {times[2]:.1f} ms", flush=True)


def room(location, forgotten=500_000, stored=1_000_000):
    """Return the times of other users' recalls, in ms, while three users keep the store busy."""
    thawed = threading.Event()

    def embedder(texts):
        if "hang" in texts[0]:
            thawed.wait()
        return hashed_words(texts, 384)

    with MemoryStore.open(location, embedder=embedder) as store, ThreadPoolExecutor(3) as pool:
        big, others = store.memory(user="forgets"), [store.memory(user=f"other{n}") for n in range(3)]
        big.chat("c").append(chat_of(1000))
        id, book = big.remember(prose(forgotten, 1)).id, prose(stored, 2)
        for memory in others:
            memory.remember_many({"text": each, "source": "tool"} for each in text.sentences(100, 3))
            memory.recall("warm up")
        pool.submit(store.memory(user="hangs").recall, "hang on a moment")
        busy = [pool.submit(big.forget, id), pool.submit(store.memory(user="stores").remember, book)]
        times = []
        try:
            for memory, asked in zip(itertools.cycle(others), itertools.cycle(text.questions(50, 4))):
                times += each_in_ms(memory.recall, [(asked,)])
                if all(each.done() for each in busy):
                    break
                time.sleep(0.02)
        finally:
            thawed.set()
        assert (busy[0].result(), busy[1].result().stored) == (1, True)
    return times


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "costs":
        sys.exit(costs(*arguments))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if command == "odd":
            sys.exit(odd_texts(stack.enter_context(MemoryStore.open(folder, **PLAIN)), int(*arguments or [100])))
        times = room(stack.enter_context(servers.Postgres()).new_database() if "postgres" in arguments else folder)
    print(f"{len(times)} recalls: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
