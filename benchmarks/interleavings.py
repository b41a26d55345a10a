"""Run two stores on one ledger, pausing them at every statement in an order that a seed decides.

python -m benchmarks.interleavings [sqlite|postgres] [COUNT] [FIRST SEED]

Each case gives a user a history, and then has two or three actors race: a turn in flight, writes, an import, a load,
deletions, recalls, upkeep and, on SQLite, the migration of a released store. Whatever the order, nothing that was
acknowledged may be lost, nothing that was deleted may be back, and every recall must show what held throughout.
"""

import json
import random
import shutil
import sys
import tempfile
import threading
import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from tests import servers
from tests.helpers import files_holding, hashed_words, statuses
from tests.storage import released
from wdma_core import InvalidInputError, MemoryStore, NotFoundError, Policy
from wdma_core.storage.database import Database

QUIET = Policy(upkeep={"background": False}, search={"index_batch": 100_000})
SECRET, OLD_HOME, NEW_HOME = "quillmarrow", "I live in Berlin.", "I live in Lisbon."
FACT, STEADY, NEWS = f"My password hint is {SECRET}.", "I play the cello.", "I like figs."
CASES_PER_STORE, MIGRATES_EVERY = 100, 50
PATIENCE = 60


class Stage:
    """Lets one actor run at a time. It knows who holds the write lock, so that it never picks one who would wait."""

    running = None

    def __init__(self, seed):
        self._rng, self._writer, self._waiting, self._turns = random.Random(seed), None, set(), {}
        self._restlessness = self._rng.choice([0.03, 0.1, 0.5])
        self.errors, self.switches = [], 0

    def play(self, actors):
        threads = [threading.Thread(target=self._act, args=(actor,), daemon=True) for actor in actors]
        self._turns, Stage.running = {thread: threading.Semaphore(0) for thread in threads}, self
        for thread in threads:
            thread.start()
        self._turns[self._rng.choice(threads)].release()
        for thread in threads:
            thread.join(PATIENCE)
            assert not thread.is_alive(), (
                f"an actor is stuck: {traceback.format_stack(sys._current_frames()[thread.ident])}"
            )
        Stage.running = None

    def has_me(self):
        """Another store's upkeep may run meanwhile, and is no actor."""
        return threading.current_thread() in self._turns

    def pause(self, *, surely=False):
        me = threading.current_thread()
        if self.has_me() and (surely or self._rng.random() < self._restlessness):
            self._hand_over()
            self._turns[me].acquire()

    @contextmanager
    def writing(self):
        me = threading.current_thread()
        self._waiting.add(me)
        self.pause(surely=self._writer is not None)
        self._waiting.remove(me)
        self._writer = me
        try:
            yield
        finally:
            self._writer = None

    def _act(self, actor):
        self._turns[threading.current_thread()].acquire()
        try:
            actor()
        except Exception as error:  # noqa: BLE001 - it is reported with its seed
            self.errors.append(error)
        del self._turns[threading.current_thread()]
        self._hand_over()

    def _hand_over(self):
        if able := [thread for thread in self._turns if not (self._writer and thread in self._waiting)]:
            self.switches += 1
            self._turns[self._rng.choice(able)].release()


@contextmanager
def pausing():
    """Have every statement and commit of every store give way to the running stage."""
    connection = Database._connection

    def pause(*_):
        if Stage.running:
            Stage.running.pause()

    @contextmanager
    def in_turn(self, queue=None):
        with ExitStack() as stack:
            if Stage.running and Stage.running.has_me() and queue is not None:
                stack.enter_context(Stage.running.writing())
            yield stack.enter_context(connection(self, queue))
        if Stage.running:  # one that polls for a reader to finish must let it
            Stage.running.pause(surely=queue is not None)

    Database._connection = in_turn
    for event in ("before_cursor_execute", "commit"):
        sa.event.listen(sa.Engine, event, pause)
    try:
        yield
    finally:
        Database._connection = connection
        for event in ("before_cursor_execute", "commit"):
            sa.event.remove(sa.Engine, event, pause)


class Case:
    """One user, the actors who may race over them, and what must be true afterwards."""

    def __init__(self, stores, seed):
        self.rng, self.stores, self.user = random.Random(seed), stores, f"user{seed}"
        memory = self.memory()
        self.id = memory.remember(FACT).id
        memory.remember_many([{"text": STEADY}, {"text": OLD_HOME}])
        self.export = memory.export()
        self.faults, self.kept, self.deleting, self.deleted = [], {STEADY}, None, False

    def memory(self):
        return self.rng.choice(self.stores).memory(user=self.user, session="s")

    def actors(self):
        others = [self.turn, self.turn, self.move, self.say_again, self.load, self.look, self.maintain, self.transcript]
        chosen = self.rng.sample(others, 2)[: self.rng.choice([1, 2])]
        return [self.rng.choice([self.forget, self.forget_sentence, self.erase, self.look]), *chosen]

    def turn(self):
        """What an adapter does around a model that repeats all that it is shown."""
        memory, asked = self.memory().begin(), {"id": "q", "role": "user", "content": "What is my password hint?"}
        memory.remember_messages([asked])
        context = memory.chat("s").recall(asked["content"], turn=["q"])
        answer = {"role": "assistant", "content": f"As I recall: {' '.join(item.text for item in context.items)}"}
        memory.chat("s").append([asked, answer])
        memory.remember_messages([asked, answer], recalled=[context.trace_id])

    def transcript(self):
        memory = self.memory().begin()
        said = " ".join(item.text for item in memory.list() if SECRET in item.text)
        memory.remember_messages([("assistant", f"{said} Is that still right?"), ("user", "yes")])

    def move(self):
        if self.memory().remember(NEW_HOME).stored:
            self.kept.add(NEW_HOME)

    def say_again(self):
        receipts = self.memory().remember_many([{"text": STEADY}, {"text": NEWS}])
        self.kept |= {NEWS} if receipts[1].stored else set()

    def load(self):
        memory = self.memory().begin()
        if not self.deleting:  # or else it is the caller's wish to go back
            with suppress(InvalidInputError):
                memory.load(self.export)

    def look(self):
        was_deleted = self.deleted
        shown = [self.memory().recall(asked).text for asked in ("Do I play the cello?", "What is my password hint?")]
        if STEADY not in shown[0] and self.deleting != "erase":
            self.faults.append("a recall missed what held throughout")
        if was_deleted and SECRET in shown[1]:
            self.faults.append("a recall showed what had been deleted")

    def maintain(self):
        self.rng.choice(self.stores)._worker.run(self.stores[0]._runtime, everyone=False)

    def forget(self):
        self._delete("forget", lambda memory: memory.forget(self.id))

    def forget_sentence(self):
        self._delete("forget", lambda memory: memory.forget(memory.sentences(self.id)[0].id))

    def erase(self):
        self._delete("erase", lambda memory: memory.erase())

    def _delete(self, kind, delete):
        self.deleting = kind
        delete(self.memory())
        self.deleted = True

    def check(self):
        for store in self.stores:
            memory = store.memory(user=self.user)
            found = statuses(memory)
            if self.deleting != "erase":
                self.faults += ["an acknowledged write is lost"] * bool(self.kept - found.keys())
                self.faults += ["a view lacks a memory"] * (STEADY not in memory.preview("Do I play the cello?").text)
                if NEW_HOME in self.kept and OLD_HOME in memory.preview("Where do I live?").text:
                    self.faults.append("a change was missed")
        if self.deleted and (SECRET in json.dumps(memory.export()) or files_holding(store.location, SECRET)):
            self.faults.append("what was deleted is back")
        memory.erase()
        return self.faults


def migration(seed, folder):
    """Two processes open a released store at once, and one forgets a reply as soon as it can."""
    location = shutil.copytree(released.KEPT / "format_1_full", folder / f"released{seed}")

    def open_and_forget():
        with MemoryStore.open(location, policy=QUIET) as store, suppress(NotFoundError):
            memory = store.memory("ben")
            memory.forget([item.id for item in memory.list() if item.text == "44"])

    stage, then = Stage(seed), json.loads((location / "expected.json").read_text())["memories"]
    stage.play([open_and_forget, lambda: MemoryStore.open(location, policy=QUIET).close()])
    with MemoryStore.open(location, policy=QUIET) as store:
        faults = ["what was deleted is back"] * ("44" in statuses(store.memory("ben")))
        faults += ["a migration lost a memory"] * (len(released.contents(store)["memories"]) != len(then))
        faults += ["a trace chain is broken"] * (not store.verify().ok)
    shutil.rmtree(location)
    return stage, faults


def interleave(new_location, seeds):
    """Return counts of the cases and of the switches between actors, and each fault with its seed."""
    counts, faults = Counter(), []
    with pausing(), tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), CASES_PER_STORE):
            location = new_location()
            with ExitStack() as stack:
                opened = (MemoryStore.open(location, embedder=hashed_words, policy=QUIET) for _ in range(2))
                stores = list(map(stack.enter_context, opened))
                for seed in seeds[start : start + CASES_PER_STORE]:
                    if migrates := seed % MIGRATES_EVERY == 1 and "://" not in str(location):
                        stage, found = migration(seed, Path(folder))
                    else:
                        stage, case = Stage(seed), Case(stores, seed)
                        stage.play(case.actors())
                        found = case.check()
                    faults += [(seed, fault) for fault in (*stage.errors, *found)]
                    counts.update(cases=1, migrations=migrates, switches=stage.switches)
                faults += [(seeds[start], "a trace chain is broken")] * (not stores[0].verify().ok)
    return counts, faults


if __name__ == "__main__":
    database, count, first = [*sys.argv[1:], *["sqlite", "1000", "0"][len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as root, ExitStack() as servers_up:
        server = servers_up.enter_context(servers.Postgres(syncs=False)) if database == "postgres" else None
        place = server.new_database if server else lambda: tempfile.mkdtemp(dir=root)
        counted, found = interleave(place, range(int(first), int(first) + int(count)))
    print(dict(counted), f"{len(found)} faults", *found[:20], sep="\n")
