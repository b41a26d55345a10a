"""Online backup. The index is left out, since upkeep builds it again from the ledger."""

import os
import sqlite3
from pathlib import Path

from wdma_core.errors import InvalidInputError, StorageError
from wdma_core.storage.database import Database
from wdma_core.storage.folders import LEDGER_FILE, PARTIAL_BACKUP, mark_as_store
from wdma_core.storage.location import Location


def back_up(database: Database, target: Location) -> Path:
    """Write a copy that becomes a store only once it is whole."""
    if not database.embedded:
        raise InvalidInputError("Back up a PostgreSQL store with pg_dump; its tables all start with wdma_.")
    if (folder := target.folder) is None:
        raise InvalidInputError("A backup goes into a folder.")
    partial = folder / PARTIAL_BACKUP
    try:
        leftovers = {*folder.glob(f"{PARTIAL_BACKUP}*")}
        if folder.exists() and (not folder.is_dir() or {*folder.iterdir()} - leftovers):
            raise InvalidInputError(f"{folder} already holds something. Pass a new or empty folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.touch(mode=0o600)  # it stays until the end, as the sign of an unfinished backup
        partial.write_bytes(b"")
        for path in leftovers - {partial}:
            path.unlink()
        database.copy_to(partial)
        partial.replace(folder / LEDGER_FILE)
        mark_as_store(folder)
        _sync(folder)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"The backup to {folder} failed: {error}. The store is unharmed.") from error
    return folder


def size_of(location: Location) -> int | None:
    """Return the bytes in a store's folder, or None for a server."""
    return None if location.folder is None else sum(p.stat().st_size for p in location.folder.rglob("*") if p.is_file())


def _sync(folder: Path) -> None:
    """Make the renaming survive a power cut. Windows cannot open a folder, and has no need to."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
