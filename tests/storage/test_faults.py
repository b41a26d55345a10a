import os
import resource
import shutil
import socket
import sqlite3
import stat
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from benchmarks import faults
from tests.helpers import hashed_words, python, texts
from wdma_core import (
    IncompatibleStoreError,
    InvalidInputError,
    MemoryStore,
    ModelError,
    NotFoundError,
    Policy,
    StorageError,
)
from wdma_core.influence import ranking
from wdma_core.storage import chroma_embedded, schema

SMALL_WINDOW = {"search": {"exact_window": 16, "index_batch": 16, "keyword_weight": 0}}
SMALL_WINDOW |= {"revision": {"enabled": False}}  # judging the filler would take most of the time


def test_no_acknowledged_write_is_lost_to_a_kill(tmp_path):
    result = faults.kills(tmp_path, count=12, seed=1)
    assert result["acknowledged"] > 0
    assert (result["lost"], result["back from erasure"], result["failed verification"]) == (0, 0, 0)


def test_processes_share_a_folder(tmp_path):
    result = faults.crowd(tmp_path, processes=3, seconds=1)
    assert (result["writes"] > 0, result["lost"], result["failed"]) == (True, 0, 0)


def test_a_forked_worker_writes_and_sees_the_parents_writes(tmp_path):
    script = """
import os, sys
from wdma_core import MemoryStore
memory = MemoryStore.open(sys.argv[1]).memory(user="u")
memory.remember("The parent keeps bees.")
if not (child := os.fork()):
    memory.remember("The child keeps goats.")
    os._exit(0 if "bees" in memory.recall("Who keeps bees?").text else 1)
print(os.waitpid(child, 0)[1], memory.recall("Who keeps goats?").items[0].text)
"""
    assert python("-c", script, tmp_path, timeout=120).stdout == "0 The child keeps goats.\n"


@pytest.fixture
def indexed(open_store):
    with open_store(embedder=hashed_words, policy=SMALL_WINDOW) as store:
        store.memory(user="u").remember_many(
            {"text": text} for text in ["amber heron", *(f"filler {n}" for n in range(99))]
        )
        assert store.maintain().done["indexed"] == 100
    return Path(store.location, "index")


@pytest.mark.parametrize("damage", ["none", "missing", "garbled"])
def test_a_damaged_index_is_noticed_and_rebuilt(open_store, indexed, damage, monkeypatch):
    monkeypatch.setattr(chroma_embedded, "_QUERIES_BEFORE_LOADING", 0)
    if damage == "missing":
        shutil.rmtree(indexed)
    for path in indexed.rglob("*.bin") if damage == "garbled" else ():
        path.write_bytes(b"\xff" * 64)
    store = open_store(embedder=hashed_words, policy=SMALL_WINDOW)
    assert store.memory(user="u").recall("amber heron").items[0].text == "amber heron"
    assert store.maintain().done.get("indexed") == (None if damage == "none" else 100)
    assert store.memory(user="u").recall("amber heron").items[0].text == "amber heron"


def test_an_index_is_loaded_only_for_a_user_who_keeps_asking(open_store, indexed, monkeypatch):
    monkeypatch.setattr(chroma_embedded, "_QUERIES_BEFORE_LOADING", 2)
    monkeypatch.setattr(ranking, "rank", rank := Mock(wraps=ranking.rank))
    memory = open_store(embedder=hashed_words, policy=SMALL_WINDOW).memory(user="u")
    assert [memory.recall("amber heron").items[0].text for _ in range(4)] == ["amber heron"] * 4
    assert [call.args[0].sampled.start for call in rank.call_args_list] == [0, 0, 98, 98]  # and each searches once


def test_one_store_keeps_the_index_and_another_takes_over(open_store, indexed):
    first, second = (open_store(embedder=hashed_words, policy=SMALL_WINDOW) for _ in range(2))
    first.maintain()
    second.memory(user="u").remember_many({"text": f"more {n}"} for n in range(20))
    assert "indexed" not in second.maintain().done
    assert second.memory(user="u").recall("amber heron").items[0].text == "amber heron"
    first.close()
    assert second.maintain().done["indexed"] == 20


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path):
    script = """
import resource, signal, sys
from tests.helpers import hashed_words
from wdma_core import MemoryStore, StorageError
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
store = MemoryStore.open(sys.argv[1], embedder=hashed_words)
memory, stored = store.memory(user="u"), 0
resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, -1))
try:
    while True:
        stored += memory.remember(f"Note {stored}").stored
except StorageError as error:
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    print("disk" in str(error), len(memory.list()) == stored > 0, memory.remember("Again").stored, store.verify().ok)
"""
    assert python("-c", script, tmp_path).stdout == "True True True True\n"


def test_a_read_only_folder_is_a_clear_error():
    script = """
import os, tempfile
from tests.helpers import hashed_words
from wdma_core import MemoryStore, StorageError
with tempfile.TemporaryDirectory() as folder:
    MemoryStore.open(folder, embedder=hashed_words).close()
    os.chmod(f"{folder}/ledger.sqlite3", 0o444), os.chmod(folder, 0o555)
    is_root = os.geteuid() == 0
    is_root and os.seteuid(65534)
    try:
        MemoryStore.open(folder, embedder=hashed_words).memory(user="u").remember("Bees")
    except StorageError as error:
        print("writable" in str(error))
    is_root and os.seteuid(0)
"""
    assert python("-c", script).stdout == "True\n"


def test_a_location_that_is_no_store_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "ledger.sqlite3").write_text("not a database, just long enough to have a header" * 9)
    for location, error, cause in [
        (tmp_path, InvalidInputError, "holds other files"),
        (tmp_path / "notes.txt", InvalidInputError, "is a file"),
        ("mysql://host/db", InvalidInputError, "mysql://"),
        (None, InvalidInputError, "Pass a folder"),
        (tmp_path / "broken", StorageError, "damaged"),
        (tmp_path / "absent", NotFoundError, "no store"),
    ]:
        with pytest.raises(error, match=cause):
            MemoryStore.open(location, create=error is not NotFoundError)
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize("size", [384, 768])
def test_another_embedder_is_refused_until_a_reindex_which_can_resume(open_store, tmp_path, size):
    with open_store(policy={"revision": {"enabled": False}}) as store:
        store.memory(user="teo").remember_many({"text": f"Crate {n} holds figs"} for n in range(140))
    other, calls = partial(hashed_words, size=size), []

    def failing(batch):
        calls.append(len(batch))
        if len(calls) == 3:
            raise TimeoutError
        return other(batch)

    with pytest.raises(IncompatibleStoreError, match="reindex"):
        open_store(embedder=other)
    with pytest.raises(ModelError):
        MemoryStore.reindex(store.location, embedder=failing)
    with pytest.raises(IncompatibleStoreError, match="unfinished"):
        open_store()
    assert MemoryStore.reindex(store.location, embedder=other) == 12
    assert open_store(embedder=other).memory(user="teo").recall("Crate 7").items[0].text == "Crate 7 holds figs"


def test_a_backup_of_a_store_in_use_is_a_private_store(timed, ana, open_store, tmp_path):
    ana.remember("I keep bees.")
    copy = timed.backup(tmp_path / "copy")
    ana.remember("I keep goats.")
    assert texts(open_store(copy).memory(user="ana").list()) == ["I keep bees."]
    paths = [path for folder in (copy, Path(timed.location)) for path in (folder, *folder.iterdir())]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}


def test_a_newer_format_is_refused(open_store):
    with open_store() as store, closing(sqlite3.connect(f"{store.location}/ledger.sqlite3")) as connection, connection:
        connection.execute("UPDATE wdma_format SET version_num = '99'")
    with pytest.raises(IncompatibleStoreError, match=r"format 99.*Upgrade"):
        open_store()


def test_the_migrations_make_the_schema(timed):
    engine = create_engine(f"sqlite:///{timed.location}/ledger.sqlite3")
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "wdma_format"})
        assert compare_metadata(context, schema.metadata) == []
    engine.dispose()


def test_a_closed_store_says_so(timed, ana):
    timed.close()
    with pytest.raises(StorageError, match="is closed"):
        ana.list()


def test_many_openings_touch_no_network_and_leak_nothing(tmp_path, monkeypatch, store):
    attempts, counts = [], []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    for number in range(60):
        with MemoryStore.open(tmp_path) as opened:
            opened.memory(user="jun").remember("I keep bees.")
        if number in (5, 59):
            counts.append((threading.active_count(), len(os.listdir("/dev/fd"))))  # noqa: PTH208
    assert attempts == []
    assert all(late <= early for early, late in zip(*counts, strict=True))


def test_many_indexed_users_hold_few_files_open(open_store):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 1, "exact_window": 1}})
    counts = []
    for batch in range(2):
        for number in range(10):
            store.memory(user=f"{batch}{number}").remember_many([{"text": "Bees"}, {"text": "Goats"}])
        assert store.maintain().done["indexed"] == 20
        counts.append(len(os.listdir("/dev/fd")))  # noqa: PTH208
    assert counts[1] <= counts[0] + 5 < resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def test_upkeep_runs_by_itself_and_stops_on_close(tmp_path):
    fired = threading.Event()
    with MemoryStore.open(tmp_path, policy=Policy(upkeep={"interval_seconds": 0.05})) as store:
        store.register_handler("wake", lambda firing: fired.set())
        store.memory(user="u").add_trigger("time", {"do": "call", "value": "wake"}, at="2020-01-01")
        assert fired.wait(60)
        worker = store._worker._thread
    assert not worker.is_alive()


def test_spans_carry_counts_and_no_text(tmp_path):
    script = """
import sys
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from wdma_core import MemoryStore
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter()))
memory = MemoryStore.open(sys.argv[1]).memory(user="renske")
memory.remember("The word is quillmarrow."), memory.recall("quillmarrow")
"""
    spans = python("-c", script, tmp_path).stdout
    assert [word in spans for word in ("wdma.remember", '"wdma.shown": 1', "quillmarrow", "renske")] == [
        True,
        True,
        False,
        False,
    ]
