"""Embedded Chroma, with a folder for each owner.

Two processes on one folder lose vectors without a sign, so a lock gives each folder to one process. Chroma keeps
deleted vectors in its files, so erasure removes a whole folder, which with this layout is one owner's.
"""

import json
import logging
import shutil
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from filelock import BaseFileLock, FileLock, Timeout

from wdma_core.process.turns import Turns
from wdma_core.records.base import Vectors
from wdma_core.storage.index import COLLECTION_SETTINGS, IndexKey

logger = logging.getLogger(__name__)

_MOST_OPEN = 8
_AT_ONCE = 256  # vectors. Chroma keeps Python's lock while it adds them, so no other thread runs.
_SEAL = "seal.json"
_DATA = "chroma"
_LOCK = "lock"
_QUERIES_BEFORE_LOADING = 64  # about so many scans of the ledger cost as much as loading a collection


@dataclass
class _Open:
    lock: BaseFileLock
    client: Any
    collection: Any
    covered: int
    used_at: float = 0.0


class EmbeddedChroma:
    """Keeps a few folders open. Each has a seal that tells whether its files are as they were left."""

    is_remote = False
    _started: ClassVar[bool] = False
    _inherited: ClassVar[list[object]] = []
    _usable: ClassVar[bool] = True

    def __init__(self, root: Path, seconds: float) -> None:
        self.turns = Turns()
        self._root, self._seconds = root, seconds
        self._open: dict[IndexKey, _Open] = {}
        self._asked: dict[int, int] = {}
        for data in root.glob(f"*/*/{_DATA}"):
            if not data.with_name(_SEAL).exists():
                _blank_after_crash(data)

    def open(self, key: IndexKey, *, create: bool) -> tuple[Any, int] | None:
        """Return a collection and the `seq` that it covers up to, or None if this process cannot use one."""
        if key not in self._open:
            if not self._usable or not (create or self._is_worth_loading(key)) or not self._acquire(key):
                return None
            others = sorted(self._open.copy().items(), key=lambda each: -each[1].used_at)
            self._release_idle([other for other, _ in others if other != key][_MOST_OPEN - 1 :], 0)
        self._open[key].used_at = time.monotonic()
        return self._open[key].collection, self._open[key].covered

    def add(self, key: IndexKey, ids: list[str], vectors: Vectors, covered: int) -> None:
        """Add to an open collection and move its mark."""
        (self._folder(key) / _SEAL).unlink(missing_ok=True)
        for start in range(0, len(ids), _AT_ONCE):
            batch = slice(start, start + _AT_ONCE)
            self._open[key].collection.upsert(ids=ids[batch], embeddings=vectors[batch])
        self._open[key].covered = covered
        self._seal(key, covered)

    def drop_before(self, key: IndexKey) -> int:
        """Destroy the owner's earlier generations, and return how many there were."""
        for old in [old for old in self._open.copy() if old.owner == key.owner and old.generation < key.generation]:
            self._release(old, seal=False)
        folders = [path for path in self._folder(key).parent.glob("*") if path.name.isdigit()]
        stale = [path for path in folders if int(path.name) < key.generation]
        for path in stale:  # Windows removes no open file, so where another process has it open, upkeep tries again
            _remove(path)
        return len(stale)

    def give_up(self, key: IndexKey) -> None:
        """Break the seal of a folder that failed, so that it is rebuilt."""
        if key in self._open:
            (self._folder(key) / _SEAL).unlink(missing_ok=True)
            self._release(key, seal=False)

    def close(self) -> None:
        """Release every folder."""
        self._release_idle(list(self._open), self._seconds)

    def abandon(self) -> None:
        """Chroma's threads do not survive a fork, so a child of a process that started them uses the ledger."""
        self._inherited.append(self._open)
        self._open, self.turns = {}, Turns()
        EmbeddedChroma._usable = not self._started

    def _is_worth_loading(self, key: IndexKey) -> bool:
        """Many a process serves a user only a few times, and for those a scan of the ledger's vectors is quicker."""
        if not (self._folder(key) / _SEAL).exists():
            return False
        if (asked := self._asked.pop(key.owner, 0)) < _QUERIES_BEFORE_LOADING:
            self._asked[key.owner] = asked + 1
        return asked >= _QUERIES_BEFORE_LOADING

    def _release_idle(self, keys: list[IndexKey], seconds: float) -> None:
        for key in keys:
            with suppress(TimeoutError), self.turns.of(key.owner, seconds):  # one that is in use stays open
                if key in self._open:
                    self._release(key)

    def _acquire(self, key: IndexKey) -> bool:
        folder = self._folder(key)
        self._root.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        client = None
        try:
            covered = self._sealed_mark(key)
            (folder / _SEAL).unlink(missing_ok=True)  # if opening fails or crashes, the next try starts afresh
            client = self._client(folder / _DATA)
            collection = client.get_or_create_collection("vectors", **COLLECTION_SETTINGS)
            collection.count()
            self._seal(key, covered)
        except BaseException:
            if client:
                client.close()
            lock.release()
            raise
        self._open[key] = _Open(lock, client, collection, covered)
        return True

    def _sealed_mark(self, key: IndexKey) -> int:
        """Return what the folder covers, after emptying it if it is not as it was sealed."""
        data = self._folder(key) / _DATA
        try:
            seal = json.loads((self._folder(key) / _SEAL).read_bytes())
            if seal["files"] == _checksums(data):
                return int(seal["covered"])
        except (OSError, ValueError, KeyError, TypeError):
            logger.debug("The index in %s has no readable seal.", data)
        if data.exists():
            logger.warning("The index in %s is damaged or was left half written. Upkeep rebuilds it.", data)
            _remove(data)
        return 0

    def _seal(self, key: IndexKey, covered: int) -> None:
        folder = self._folder(key)
        _blank_unsynced(folder / _DATA)
        (folder / _SEAL).write_text(json.dumps({"covered": covered, "files": _checksums(folder / _DATA)}))

    def _release(self, key: IndexKey, *, seal: bool = True) -> None:
        opened = self._open.pop(key)
        try:
            opened.client.close()
            if seal and (self._folder(key) / _SEAL).exists():
                self._seal(key, opened.covered)
        finally:
            opened.lock.release()

    def _folder(self, key: IndexKey) -> Path:
        return self._root / str(key.owner) / str(key.generation)

    @staticmethod
    def _client(path: Path) -> Any:
        from chromadb import PersistentClient
        from chromadb.config import Settings

        EmbeddedChroma._started = True
        return PersistentClient(path, Settings(anonymized_telemetry=False, _env_file=None))


def _blank_unsynced(data: Path) -> None:
    """Zero the files that Chroma fills from uninitialised memory, which can hold any user's words.

    It does so each time it loads a graph that it has not yet synced, and never reads them back.
    """
    for path in (*data.glob("*/data_level0.bin"), *data.glob("*/length.bin")):
        if not path.with_name("index_metadata.pickle").exists():
            with path.open("r+b") as file:
                file.write(bytes(path.stat().st_size))


def _blank_after_crash(data: Path) -> None:
    try:
        with FileLock(data.with_name(_LOCK), blocking=False):
            _blank_unsynced(data)
    except Timeout:
        logger.debug("The index in %s is in use, and its process will seal it.", data)
    except OSError as error:
        logger.warning("The half-written index in %s could not be cleared (%s).", data, error)


def _checksums(data: Path) -> dict[str, int]:
    """Sum the graph's files, since damage there can crash the process. SQLite reports its own."""
    sums = {path.name: 0 for path in data.glob("*.sqlite3") if path.stat().st_size}
    for path in sorted(data.glob("*/*")):
        total = 0
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                total = zlib.crc32(block, total)
        sums[path.name] = total
    return sums


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # another process may be removing it too
    if folder.exists():
        shutil.rmtree(folder)
