"""Tell what a folder holds: a store, room for one, or the remains of one."""

import logging
from pathlib import Path

from wdma_core.errors import InvalidInputError, NotFoundError, StorageError

logger = logging.getLogger(__name__)

LEDGER_FILE = "ledger.sqlite3"
INDEX_FOLDER = "index"
PARTIAL_BACKUP = f".{LEDGER_FILE}.partial"
_MARK = ".wdma"
_NOTE = "This folder is a WDMA store. If its ledger goes missing, this file keeps it from opening as an empty one.\n"


def prepare(folder: Path, *, create: bool) -> bool:
    """Make sure that `folder` has a ledger file, which only its owner can read. Tell whether it has held data."""
    ledger = folder / LEDGER_FILE
    try:
        if folder.exists() and not folder.is_dir():
            raise InvalidInputError(f"{folder} is a file, and a store is a folder. Pass a folder.")
        # Listed before the ledger is looked at, since another process may be making the store.
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
        was_a_store = _MARK in names or any(folder.glob(f"{INDEX_FOLDER}/*/*/lock"))
        if ledger.exists() and ledger.stat().st_size:
            return was_a_store
        if any(name.startswith(PARTIAL_BACKUP) for name in names):
            raise StorageError(f"{folder} holds a backup that was never finished. Run the backup again.")
        if was_a_store or f"{LEDGER_FILE}-wal" in names or (ledger.exists() and INDEX_FOLDER in names):
            raise lost_ledger(folder)
        if ledger.exists():
            return False
        if not create:
            raise NotFoundError(f"There is no store at {folder}. Check the path.")
        if others := sorted(name for name in names if not name.startswith(".") and name != "lost+found"):
            raise InvalidInputError(
                f"{folder} is not a WDMA store, and it holds other files ({others[0]}). Pass a new or empty folder."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ledger.touch(mode=0o600)
    except OSError as error:
        raise StorageError(f"A store cannot be opened at {folder}: {error.strerror}. Choose another folder.") from error
    return False


def mark_as_store(folder: Path) -> None:
    """Leave a sign that the folder's ledger has been set up."""
    mark = folder / _MARK
    try:
        if not mark.exists():
            mark.touch(mode=0o600)
            mark.write_text(_NOTE)
    except OSError as error:
        logger.warning("%s could not be written (%s), so a lost ledger may go unnoticed.", mark, error.strerror)


def lost_ledger(folder: object) -> StorageError:
    """Build the error for a store whose ledger is gone."""
    return StorageError(
        f"The store at {folder} has lost its data: {LEDGER_FILE} is missing or empty. To restore it, replace the "
        "folder with a backup. To start afresh, delete the whole folder."
    )
