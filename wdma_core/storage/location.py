"""Tell what a `location` names."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from wdma_core.errors import InvalidInputError
from wdma_core.storage.folders import LEDGER_FILE

_SCHEME = re.compile(r"([A-Za-z][\w+]+)://")
_SEVERAL_HOSTS = re.compile(
    r"(?P<before>[^/]+//(?:[^/@]*@)?)(?P<hosts>[^/?@,]+(?:,[^/?@,]+)+)(?P<after>(?:[/?][^@]*)?)"
)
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
        url = _with_hosts_in_query(text).set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError):
        url = None  # the parser's own message can quote the password
    if url is None or "@" in (url.host or ""):
        raise InvalidInputError(f"The PostgreSQL URL is malformed; percent-encode its password. {_EXPECTED}")
    return Location(url, None)


def _with_hosts_in_query(url: str) -> sa.URL:
    """Parse a URL. SQLAlchemy takes several hosts only in the query, where libpq lists them with commas."""
    if not (found := _SEVERAL_HOSTS.fullmatch(url)):
        return sa.make_url(url)
    hosts = [sa.make_url(f"postgresql://{host}") for host in found["hosts"].split(",")]
    listed = {"host": ",".join(each.host or "" for each in hosts), "port": ",".join(str(e.port or 5432) for e in hosts)}
    return sa.make_url(found["before"] + found["after"]).update_query_dict(listed)
