"""What one call, thread or user does to another."""

import random
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
import sqlalchemy as sa

from benchmarks import interleavings, scaling
from tests import slow_calls
from tests.helpers import call, hashed_words, statuses, texts, turn
from wdma_core import InvalidInputError
from wdma_core.kernel import overtaking
from wdma_core.kernel.work import read, reading
from wdma_core.models import guard
from wdma_core.pipeline import books
from wdma_core.process.sharing import in_short_turns
from wdma_core.records.traits import traits_of
from wdma_core.storage import memories
from wdma_core.storage.view import View

ROUNDS = 40
INTERRUPTED = ("storage/", "kernel/work", "process/", "contextlib", "threading", "sqlalchemy/engine", "sqlalchemy/pool")
PLAIN = {"revision": {"enabled": False}}


@contextmanager
def before_each_statement(listener):
    def listen(_connection, _cursor, statement, *_):
        listener(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", listen)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listen)


def statements_of(work):
    seen = []
    with before_each_statement(seen.append):
        work()
    return len(seen)


def test_seeded_interleavings_on_sqlite(tmp_path):
    counts, faults = interleavings.interleave(partial(tempfile.mkdtemp, dir=tmp_path), [*range(30), 445, 532])
    assert (faults, counts["migrations"], counts["switches"] > 300) == ([], 1, True)


def test_seeded_interleavings_on_postgresql(postgres):
    assert interleavings.interleave(postgres.new_database, range(40, 55))[1] == []


def test_the_interleavings_notice_a_deletion_that_is_undone(tmp_path, monkeypatch):
    monkeypatch.setattr(overtaking, "is_overtaken", lambda *_: False)
    faults = interleavings.interleave(partial(tempfile.mkdtemp, dir=tmp_path), range(2, 14))[1]
    assert "what was deleted is back" in dict(faults).values()


def test_the_guard_notices_a_model_in_a_transaction(memory):
    with reading(memory._access) as work:
        work.runtime.embed(["bees"])
    assert slow_calls.found.pop()


def test_the_guard_notices_a_cached_answer_that_could_not_have_been_deferred(memory):
    guard.refusal("Access denied.")
    read(memory._access, lambda _: guard.refusal("Access denied."))
    assert not slow_calls.found
    with reading(memory._access):
        guard.refusal("Access denied.")
    assert slow_calls.found.pop()


@pytest.mark.both_databases
def test_a_cold_reader_sees_one_snapshot_while_another_worker_says_a_memory_again(open_store, clock):
    writer, reader = (open_store(embedder=hashed_words).memory(user="u") for _ in range(2))
    writer.remember("I keep bees.")
    clock.move(days=1)
    pending = [partial(writer.remember, "I keep bees.")]

    def interrupt(statement):
        if "wdma_contents.terms" in statement and pending:
            pool.submit(pending.pop()).result()

    with ThreadPoolExecutor(1) as pool, before_each_statement(interrupt):
        first = reader.recall("Do I keep bees?")
    assert (pending, texts(first.items), texts(reader.recall("Do I keep bees?").items)) == ([], *[["I keep bees."]] * 2)


def test_a_failed_write_leaves_the_shared_view_as_it_was(open_store, monkeypatch):
    store = open_store(embedder=hashed_words, policy={"privacy": {"require_consent": True}})
    memory, built = store.memory(user="u"), []
    memory.consent(session="s")
    memory.remember("I keep bees.", session="s")
    monkeypatch.setattr(View, "__init__", lambda *_: built.append(True))
    with pytest.raises(InvalidInputError):
        store.values.put("u", ["notes"], "k", {}, text="I keep goats.")
    monkeypatch.setattr("wdma_core.conversation.listener.Listener.save", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        memory.remember("I keep goats.", session="s")
    assert (texts(memory.recall("Do I keep goats or bees?").items), built) == (["I keep bees."], [])


@pytest.mark.both_databases
def test_recalls_that_wait_for_an_embedder_hold_nobody_up(open_store):
    waiting, thawed = threading.Semaphore(0), threading.Event()

    def embedder(batch):
        if "stuck" in batch[0]:
            waiting.release()
            thawed.wait(60)
        return hashed_words(batch)

    store = open_store(embedder=embedder, policy={"timeouts": {"lock": 5}})
    ana, ben, cy = (store.memory(user=name) for name in ("ana", "ben", "cy"))
    ids = [each.remember("I keep bees.").id for each in (ana, ben, cy)]
    with ThreadPoolExecutor(40) as pool:
        stuck = [pool.submit(ana.recall, "Are my bees stuck?") for _ in range(40)]
        assert all(waiting.acquire(timeout=60) for _ in stuck)
        assert (ben.forget(ids[1]), texts(cy.recall("Do I keep bees?").items)) == (1, ["I keep bees."])
        assert not any(each.done() for each in stuck)
        thawed.set()


def test_a_verifier_and_a_classifier_are_asked_once_and_may_use_the_store(open_store):
    asked = Counter()

    def note(name, subject):
        asked[name, subject.text] += store.memory(user="log").remember("asked", source="tool").stored

    store = open_store(verifier=partial(note, "verifier"), classifier=partial(note, "classifier"), policy=PLAIN)
    store.memory(user="u").remember_messages(turn("I keep bees.", call("weigh", {"hive": 1}, "31 kg")))
    assert asked == {("verifier", "I keep bees."): 1, ("classifier", "31 kg"): 1}


@pytest.mark.both_databases
def test_a_clock_that_steps_back_does_not_turn_the_order_round(open_store, clock):
    first, second = (open_store().memory(user="u") for _ in range(2))
    first.remember("I live in Berlin.")
    clock.move(seconds=-2)
    second.remember("I moved to Lisbon.")
    assert statuses(first) == {"I live in Berlin.": "superseded", "I moved to Lisbon.": "current"}
    times = [trace.at for trace in first.traces()]
    assert times == sorted(times, reverse=True)


def test_ctrl_c_at_any_point_leaves_the_store_usable_by_all(open_store):
    store, other = (open_store(embedder=hashed_words, policy=PLAIN | {"timeouts": {"lock": 2}}) for _ in range(2))
    memory, rng, kept_tracebacks = store.memory(user="u"), random.Random(0), []

    def work(number):
        memory.forget(memory.remember(f"Crate {number} holds figs").id)

    def run(number, stop_at):
        points = 0

        def interrupt(frame, event, _):
            """Python looks for signals when a function starts and when a built-in one returns."""
            nonlocal points
            is_ours = any(part in frame.f_code.co_filename for part in INTERRUPTED)
            points += is_ours and event in ("call", "c_return")
            if points == stop_at:
                raise KeyboardInterrupt

        sys.setprofile(interrupt)
        try:
            work(number)
        except KeyboardInterrupt as error:
            kept_tracebacks.append(error)  # as a notebook does
        finally:
            sys.setprofile(None)
        return points

    work(0)
    total = run(1, -1)
    with ThreadPoolExecutor(1) as pool:
        for number in range(2, ROUNDS):
            run(number, rng.randrange(1, total))
            for each in (store, other):
                pool.submit(each.memory(user="v").consent).result()
            assert "u" in store.users()
            work(-number)
    assert (len(kept_tracebacks) > ROUNDS / 2, store.verify().ok) == (True, True)


def test_a_long_text_takes_few_statements_to_store_and_to_forget(open_store):
    def counts(scale):
        memory, ids = store.memory(user=str(scale)), []
        memory.chat("c").append(scaling.chat_of(30 * scale))
        book = scaling.prose(20_000 * scale, scale)
        stored = statements_of(lambda: ids.append(memory.remember(book, source="document").id))
        return stored, statements_of(lambda: memory.forget(ids))

    store = open_store(embedder=hashed_words, policy=PLAIN | {"trust": {"quarantine": False}})
    assert all(large < 1.2 * small for small, large in zip(counts(1), counts(5), strict=True))


def test_a_late_passage_of_a_long_text_is_found_and_goes_with_it(open_store):
    memory = open_store(embedder=hashed_words, policy=PLAIN).memory(user="u")
    id = memory.remember(f"{scaling.prose(20_000, 0)} The amber heron nests in Zwolle.").id
    assert "Zwolle" in memory.recall("Where does the amber heron nest?").text
    assert (memory.forget(id), memory.export()["memories"]) == (1, [])


@pytest.mark.both_databases
def test_passages_that_were_packed_beforehand_are_stored_as_any_others(open_store, monkeypatch):
    def stored(user):
        memory = store.memory(user=user, agent="clerk", session="s")
        memory.remember(book, key="book", metadata={"shelf": "ü"}, category="books")
        rows = memory.export()["memories"]
        assert rows[0]["record"]["parts"] == [row["record"]["id"] for row in rows[1:]]
        assert all(row["terms"].pop().startswith("#") for row in rows[1:])  # the key, under the user's own salt
        return [(row["record"] | dict.fromkeys(["id", "parent", "parts"]), row["terms"]) for row in rows]

    store, book = open_store(embedder=hashed_words, policy=PLAIN), scaling.prose(25_000, 0)
    monkeypatch.setattr(books, "_ENDS", 1)
    packed = stored("packed")
    monkeypatch.setattr(books, "_ENDS", 1000)
    assert packed == stored("built")


def test_the_lock_is_held_to_build_no_more_records_for_a_longer_book(open_store, monkeypatch):
    store, built, counts = open_store(embedder=hashed_words, policy=PLAIN), [], []
    monkeypatch.setattr(memories, "traits_of", lambda record: built.append(record) or traits_of(record))
    for length in (20_000, 40_000):
        store.memory(user=str(length)).remember(scaling.ideographs(length))
        counts.append(len(built))
        built.clear()
    assert 0 < counts[1] <= counts[0]


def test_long_work_takes_short_turns_and_leaves_the_programs_setting_as_it_was(open_store):
    usual, seen = sys.getswitchinterval(), []
    store = open_store(embedder=lambda batch: seen.append(sys.getswitchinterval()) or hashed_words(batch), policy=PLAIN)
    store.memory(user="u").remember("I keep bees.")
    assert seen[-1] == usual
    store.memory(user="u").remember(scaling.prose(11_000, 0), source="tool")
    assert seen[-1] < usual == sys.getswitchinterval()
    with in_short_turns():
        sys.setswitchinterval(0.002)
    own = sys.getswitchinterval()
    sys.setswitchinterval(usual)
    assert own == pytest.approx(0.002)


def test_an_update_of_a_key_costs_the_same_however_many_came_before(open_store):
    memory = open_store(embedder=hashed_words, policy=PLAIN).memory(user="u")
    counts = [statements_of(partial(memory.remember, f"The gauge reads {n}.", key="gauge")) for n in range(30)]
    assert counts[29] <= counts[9]
    memory.forget([item.id for item in memory.list(limit=4)[1:]])
    assert texts(memory.list(status="current")) == ["The gauge reads 29."]


def test_overwriting_a_value_keeps_the_index_and_deleting_it_does_not(open_store):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 1, "exact_window": 1}})
    store.memory(user="u").remember("I keep bees.")
    for number, dropped in ((1, None), (2, None), (None, 1)):
        if number:
            store.values.put("u", ["notes"], "k", {"n": number}, text=f"Note {number}")
        else:
            store.values.delete("u", ["notes"], "k")
        assert store.maintain().done.get("indexes_dropped") == dropped
