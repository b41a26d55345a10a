import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import hashed_words, python, texts
from wdma_core import StorageError


@pytest.mark.parametrize("create", [True, False])
@pytest.mark.parametrize("loss", ["emptied", "removed", "without tables", "emptied beside only an index"])
def test_a_store_that_lost_its_ledger_does_not_open_as_an_empty_one(open_store, loss, create):
    with open_store(embedder=hashed_words) as store:
        store.memory(user="u").remember("I keep bees.")
    ledger = Path(store.location, "ledger.sqlite3")
    ledger.unlink() if loss == "removed" else ledger.write_bytes(b"")
    if loss == "without tables":
        with closing(sqlite3.connect(ledger)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    elif loss == "emptied beside only an index":  # as the first release left its folders
        ledger.with_name(".wdma").unlink()
        ledger.with_name("index").mkdir()
    for _ in range(2):
        with pytest.raises(StorageError, match=r"lost its data.*replace the folder with a backup"):
            open_store(embedder=hashed_words, create=create)


def test_a_killed_backup_is_no_store_and_can_be_run_again(open_store, tmp_path):
    script = """
import functools, os, sqlite3, sys
from tests.helpers import hashed_words
from wdma_core import MemoryStore
from wdma_core.storage import sqlite
sqlite._Connection.backup = functools.partialmethod(sqlite3.Connection.backup, pages=3, progress=lambda *_: os._exit(9))
MemoryStore.open(sys.argv[1], embedder=hashed_words).backup(sys.argv[2])
"""
    store, copy = open_store(embedder=hashed_words), tmp_path / "copy"
    store.memory(user="u").remember("I keep bees.")
    assert python("-c", script, store.location, copy).returncode == 9
    with pytest.raises(StorageError, match="backup that was never finished"):
        open_store(copy, embedder=hashed_words)
    assert texts(open_store(store.backup(copy), embedder=hashed_words).memory(user="u").list()) == ["I keep bees."]
