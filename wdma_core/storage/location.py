"""Tell what a `location` names, and whether a store may be opened there."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from wdma_core.errors import InvalidInputError, NotFoundError, StorageError

LEDGER_FILE = "ledger.sqlite3"
INDEX_FOLDER = "index"
_SCHEME = re.compile(r"([A-Za-z][\w+]+)://")
_EXPECTED = "Pass a folder, or a URL such as postgresql://user@host/database."


@dataclass(frozen=True, repr=False)
class Location:
    """Where a ledger is."""

    url: sa.URL
    folder: Path | None

    def __str__(self) -> str:
        """Name the location without its password."""
        if self.folder:
            return str(self.folder)
        url = self.url
        query = {name: value for name, value in url.query.items() if "password" not in name}
        bare = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
        return bare.render_as_string()

    __repr__ = __str__


def locate(location: object) -> Location:
    """Parse a folder or a PostgreSQL URL. Nothing is touched."""
    text = os.fspath(location) if isinstance(location, os.PathLike) else location
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise InvalidInputError(f"A store's location cannot be this {type(location).__name__}. {_EXPECTED}")
    if not (scheme := _SCHEME.match(text)):
        folder = Path(os.path.expanduser(text)).resolve()  # noqa: PTH111 - Path.expanduser raises on "~nobody"
        return Location(sa.URL.create("sqlite", database=str(folder / LEDGER_FILE)), folder)
    if scheme[1].partition("+")[0] not in ("postgres", "postgresql"):
        raise InvalidInputError(f"A store cannot be at a {scheme[1]}:// URL. {_EXPECTED}")
    try:
        url = sa.make_url(text).set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError):
        url = None  # the parser's own message can quote the password
    if url is None or "@" in (url.host or ""):
        raise InvalidInputError(f"The PostgreSQL URL is malformed; percent-encode its password. {_EXPECTED}")
    return Location(url, None)


def prepare_folder(folder: Path, *, create: bool) -> None:
    """Make sure that `folder` holds a ledger file, which only its owner can read."""
    ledger = folder / LEDGER_FILE
    try:
        if folder.exists() and not folder.is_dir():
            raise InvalidInputError(f"{folder} is a file, and a store is a folder. {_EXPECTED}")
        others = [path.name for path in folder.iterdir() if not _is_clutter(path)] if folder.exists() else []
        if ledger.exists():
            return
        if not create:
            raise NotFoundError(f"There is no store at {folder}. Check the path.")
        if others:
            raise InvalidInputError(
                f"{folder} is not a WDMA store, and it holds other files ({others[0]}). Pass a new or empty folder."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ledger.touch(mode=0o600)
    except OSError as error:
        raise StorageError(f"A store cannot be opened at {folder}: {error.strerror}. Choose another folder.") from error


def _is_clutter(path: Path) -> bool:
    return path.name.startswith(".") or path.name == "lost+found"
