"""Servers and embedders as they are really set up, and as they really fail."""

import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from benchmarks import critical
from tests import servers
from tests.adapters.ways import way
from tests.helpers import hashed_words, texts
from wdma_core import InvalidInputError, ModelError, StorageError
from wdma_core.models import minilm
from wdma_core.storage import chroma_embedded

SMALL_WINDOW = {"search": {"exact_window": 16, "index_batch": 16, "keyword_weight": 0}, "revision": {"enabled": False}}
HASTY = {"timeouts": {"database": 0.3, "index": 0.3, "embedder": 0.3, "llm": 0.3, "lock": 0.3}}


def assert_works_from_many_workers(open_store, url):
    workers = [open_store(url, embedder=hashed_words, policy={"revision": {"enabled": False}}) for _ in range(3)]

    def round_(number):
        memory = workers[number % 3].memory(user="同僚", session="会議")
        return memory.remember(f"Crate {number} holds 无花果").stored and bool(memory.recall(f"Crate {number}").items)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(round_, range(24)))
    assert (len(workers[0].memory(user="同僚").list()), workers[0].verify().ok) == (24, True)


def fill(store, count):
    memory = store.memory(user="u")
    memory.remember(" ".join(f"Filler number {n} {'pads the page ' * 25}out." for n in range(count)), source="document")
    memory.remember("amber heron")
    return memory


def test_behind_pgbouncer_in_transaction_mode(open_store, pgbouncer):
    assert_works_from_many_workers(open_store, pgbouncer)


@pytest.mark.parametrize(
    "options",
    [
        {"setting": "default_transaction_isolation = 'repeatable read'"},
        {"setting": "default_transaction_isolation = 'serializable'"},
        {"options": "ENCODING 'SQL_ASCII' TEMPLATE template0"},
    ],
    ids=["repeatable read", "serializable", "SQL_ASCII"],
)
def test_a_database_with_other_defaults(open_store, postgres, options):
    assert_works_from_many_workers(open_store, postgres.new_database(**options))


def test_a_database_that_cannot_hold_every_language_is_refused(open_store, postgres):
    with pytest.raises(InvalidInputError, match=r"LATIN1.*ENCODING 'UTF8'"):
        open_store(postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0"))


def test_a_url_of_several_hosts_goes_to_the_one_that_is_up(open_store, postgres):
    url = postgres.new_database().replace("@", f"@127.0.0.1:{servers.free_port()},")
    store = open_store(url, embedder=hashed_words)
    assert store.memory(user="u").remember("I keep bees.").stored
    assert servers.PASSWORD not in store.location


def test_a_turn_goes_on_when_the_database_freezes_and_has_memory_again_once_it_thaws(open_store, postgres):
    store = open_store(f"{postgres.new_database()}", policy=HASTY)
    agent = way("middleware", store, on_outage="skip")
    agent.ask("ana", "I live in Lisbon.")
    with postgres.frozen():
        with pytest.raises(StorageError, match="timeout"):
            store.memory(user="ana").list()
        assert agent.ask("ana", "Where do I live?", "No idea.").answer == "No idea."
    assert "Lisbon" in agent.ask("ana", "Where do I live?").recalled


def test_an_embedder_that_hangs_times_out_and_stores_nothing(open_store):
    thawed = threading.Event()

    def embedder(batch):
        thawed.wait(60 * ("goats" in batch[0]))
        return hashed_words(batch)

    memory = open_store(embedder=embedder, policy=HASTY).memory(user="u")
    with pytest.raises(ModelError, match=r"no answer in 0\.3 seconds"):
        memory.remember("I keep goats.")
    thawed.set()
    assert memory.list() == []


def test_an_embedder_with_a_batch_limit_is_soon_kept_to(open_store):
    sizes = []

    def embedder(batch):
        sizes.append(len(batch))
        if len(batch) > 5:
            raise ValueError("batch size is invalid")
        return hashed_words(batch)

    store = open_store(embedder=embedder, policy=SMALL_WINDOW)
    sizes.clear()
    assert fill(store, 40).recall("amber heron").items[0].text == "amber heron"
    assert max(sizes) == 5


@pytest.mark.parametrize("fault", [lambda rows: rows[:, :32], lambda rows: rows * float("nan"), lambda rows: None])
def test_vectors_that_do_not_fit_are_refused_wherever_they_come_in(open_store, fault):
    spoil = [lambda rows: rows]
    store = open_store(embedder=lambda batch: spoil[0](hashed_words(batch)))
    source, memory = store.memory(user="source"), store.memory(user="u")
    source.remember("I keep bees.")
    spoil[0] = fault
    for call in (lambda: memory.load(source.export()), lambda: memory.remember("Goats"), lambda: memory.recall("bees")):
        with pytest.raises(ModelError):
            call()
    assert memory.list() == []


def test_the_default_model_is_known_from_any_folder(open_store, tmp_path, monkeypatch):
    def shown(location):
        store = open_store(location)
        cases = [row for row in critical.rows("tuning") if row[0] != "ordinary" and row[1] and row[2]][::8]
        for number, (_, statement, _) in enumerate(cases):
            store.memory(user=str(number)).remember(statement)
        return [texts(store.memory(user=str(n)).recall(request).items) for n, (*_, request) in enumerate(cases)]

    downloaded = shown(tmp_path / "downloaded")
    monkeypatch.setenv(minilm.FOLDER_VARIABLE, str(minilm._fetch("tokenizer.json").parent))
    assert any(downloaded)
    assert shown(tmp_path / "from a folder") == downloaded
    monkeypatch.delenv(minilm.FOLDER_VARIABLE)
    assert open_store(tmp_path / "from a folder").users()


@contextmanager
def gateway(chroma_url, is_thawed):
    """A hosted Chroma: under a path, behind a token, and taking a hundred records a write."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_thawed.wait(60)
            is_over = self.path.endswith("/upsert") and len(json.loads(body)["ids"]) > 100
            if is_over or not self.path.startswith("/team/chroma/") or self.headers["X-Chroma-Token"] != "ck-9":
                return self.send_error(422 if is_over else 403)
            url, headers = chroma_url + self.path.removeprefix("/team/chroma"), {"Content-Type": "application/json"}
            answer = client.request(self.command, url, content=body, headers=headers)
            with suppress(ConnectionError):  # the caller has stopped waiting
                self.send_response(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)
            return None

        do_GET = do_POST = do_PUT = do_DELETE = relay  # noqa: N815

        def log_message(self, *_):
            pass

    with httpx.Client() as client, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/team/chroma?token=ck-9"
        finally:
            is_thawed.set()
            server.shutdown()


def test_a_hosted_chroma_is_written_within_its_quota_and_not_waited_for_when_frozen(open_store, chroma_url):
    (is_thawed := threading.Event()).set()
    with gateway(chroma_url, is_thawed) as url:
        store = open_store(chroma=url, embedder=hashed_words, policy=SMALL_WINDOW)
        fill(store, 300)
        report = store.maintain()
        assert (report.done["indexed"] > 300, report.problems) == (True, [])
        is_thawed.clear()
        hasty = open_store(chroma=url, embedder=hashed_words, policy=SMALL_WINDOW | HASTY)
        assert hasty.memory(user="u").recall("amber heron").items[0].text == "amber heron"
        assert "Timeout" in hasty.maintain().problems[0]


def test_no_file_of_an_index_is_open_when_it_is_removed(open_store, monkeypatch):
    remove, still_open = chroma_embedded._remove, []

    def opened(folder):
        held = (os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
        mapped = Path("/proc/self/maps").read_text().splitlines()
        return [path for path in (*held, *mapped) if str(folder) in path]

    def checked(folder):
        for _ in range(100):  # Chroma finishes closing on a thread of its own
            time.sleep(0.05 * bool(opened(folder)))
        still_open.append(opened(folder))
        remove(folder)

    monkeypatch.setattr(chroma_embedded, "_remove", checked)
    store = open_store(embedder=hashed_words, policy=SMALL_WINDOW)
    memory = fill(store, 40)
    store.maintain()
    memory.forget(memory.recall("amber heron").items[0].id)
    store.maintain()
    assert still_open == [[]]


def test_a_write_is_flushed_from_the_drives_cache_on_macos(timed):
    with timed._runtime.ledger.database.reading() as connection:
        assert [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("fullfsync", "synchronous")] == [
            1,
            2,
        ]


def test_closing_a_store_closes_its_sockets_to_chroma(open_store, chroma_url):
    def sockets():
        links = (os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
        return {link for link in links if "socket:" in link}

    before = sockets()
    with open_store(chroma=chroma_url, embedder=hashed_words, policy=SMALL_WINDOW) as store:
        fill(store, 20)
        assert store.maintain().done["indexed"]
        assert sockets() - before
    assert not sockets() - before
