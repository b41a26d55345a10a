"""PostgreSQL and a Chroma server. Other suites run on them too, where they are marked `both_databases`."""

import itertools
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import faults
from tests import servers
from tests.helpers import hashed_words, texts
from wdma_core import MemoryStore, StorageError

SMALL_WINDOW = {"search": {"exact_window": 16, "index_batch": 16, "keyword_weight": 0}}
SMALL_WINDOW |= {"revision": {"enabled": False}}  # judging the filler would take most of the time


@pytest.fixture
def database():
    return "servers"


def test_processes_share_the_servers(postgres, chroma_url):
    result = faults.crowd(postgres.new_database(), processes=3, seconds=1, chroma=chroma_url)
    assert (result["writes"] > 0, result["lost"], result["failed"]) == (True, 0, 0)


def test_each_trigger_runs_once_across_workers(open_store, clock):
    workers, calls = [open_store() for _ in range(4)], []
    for worker in workers:
        worker.register_handler("note", lambda firing: calls.append(firing.trigger_id))
    added = [
        workers[0].memory(user="u").add_trigger("time", {"do": "call", "value": "note"}, at=clock.now).id
        for _ in range(20)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(MemoryStore.maintain, workers))
    assert sorted(calls) == sorted(added)


def test_the_ledger_answers_while_chroma_is_down_and_the_index_catches_up(open_store, tmp_path):
    chroma, numbers = servers.Chroma(tmp_path), itertools.count()
    store = open_store(chroma=chroma.url, embedder=hashed_words, policy=SMALL_WINDOW)
    memory = store.memory(user="u")
    with chroma:
        id = memory.remember("amber heron").id
        memory.remember_many({"text": f"filler {next(numbers)}"} for _ in range(49))
        assert store.maintain().done["indexed"] == 50
    memory.remember_many({"text": f"filler {next(numbers)}"} for _ in range(30))
    assert memory.recall("amber heron").items[0].id == id
    assert "Chroma index failed" in store.maintain().problems[0]
    with chroma:
        assert store.maintain().done["indexed"] == 30
        assert memory.recall("amber heron").items[0].id == id
        memory.forget(id)
        assert store.maintain().done["indexes_dropped"] == 1


def test_a_lost_connection_is_a_clear_error_without_the_password(postgres, timed, ana, caplog):
    from wdma_adapters.binding import Binding

    ana.remember("I keep bees.")
    postgres.stop()
    try:
        with caplog.at_level(logging.DEBUG), pytest.raises(StorageError, match="server is up") as caught:
            ana.remember("I keep goats.")
    finally:
        postgres.start()
    assert texts(ana.list()) == ["I keep bees."]
    shown = f"{caught.value} {caught.value.__cause__} {caplog.text} {timed!r} {Binding(store=timed).model_dump_json()}"
    assert servers.PASSWORD not in shown


def test_export_and_erasure_work_on_the_server(timed, ana):
    ana.remember_many({"text": text} for text in ["I live in Berlin.", "I moved to Lisbon."])
    ana.chat("s").append([{"role": "user", "content": "Hello\0there"}])
    copy = timed.memory(user="copy")
    assert (copy.load(ana.export()), copy.list()) == (2, ana.list())
    assert (ana.erase(), ana.list(), ana.chat("s").messages(), timed.users(), timed.verify().ok) == (
        2,
        [],
        [],
        ["copy"],
        True,
    )
