"""Read a foreign document's date, source and version from the metadata keys that loaders commonly use."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from wdma_core.text.terms import terms_of

_DATES = """effective_date updated_at last_updated updated last_modified last_modified_date modified_at modified
last_edited_time moddate date published_at published publish_date timestamp created_at creation_date creationdate
created year"""
_EXPIRIES = "expires expires_at expiry valid_until valid_to"
_SOURCES = "source url file_path file_name filename path origin"
_NAMES = "doc_id document_id title"
_VERSIONS = "version revision rev"
_RETIRED = frozenset(("deprecated", "superseded", "obsolete", "outdated"))
_ONE_DOCUMENT = re.compile(r"\.\w{2,5}$|/\w")
_SAME_PASSAGE = 0.5
_MILLISECONDS_FROM = 1e11


class Provenance(NamedTuple):
    """What a document's metadata says of it."""

    at: datetime | None
    expires: datetime | None
    origin: str | None
    document: tuple[str | None, str | None] | None
    """Names the one file or page that it is part of. A source such as "wiki" names none."""
    version: tuple[int, ...]
    is_retired: bool


def provenance_of(metadata: Mapping[str, Any]) -> Provenance:
    """Read what can be read. A value in no known form counts as absent, which hides nothing."""
    fields = {str(key).lower(): value for key, value in metadata.items() if value not in (None, "")}
    origin, name, version = (
        next((str(fields[k]) for k in keys.split() if k in fields), None) for keys in (_SOURCES, _NAMES, _VERSIONS)
    )
    at, expires = (
        next(filter(None, (_time(fields.get(k)) for k in keys.split())), None) for keys in (_DATES, _EXPIRIES)
    )
    return Provenance(
        at=at,
        expires=expires,
        origin=origin,
        document=(origin, name) if name or _ONE_DOCUMENT.search(origin or "") else None,
        version=tuple(map(int, re.findall(r"[0-9]{1,9}", version or ""))),
        is_retired=str(fields.get("status")).lower() in _RETIRED or any(fields.get(flag) is True for flag in _RETIRED),
    )


def is_later(new: Provenance, old: Provenance) -> bool:
    """Tell whether one is known to be the later, by version if they share a source and otherwise by date."""
    if new.version and old.version and new.version != old.version and new.origin == old.origin:
        return new.version > old.version
    return new.at is not None and old.at is not None and new.at > old.at


def is_newer_version(new: Provenance, old: Provenance, new_text: str, old_text: str) -> bool:
    """Tell whether one passage belongs to a later version of the other's document."""
    if not is_later(new, old) or (new.origin, new.document) != (old.origin, old.document):
        return False
    first, second = set(terms_of(old_text)), set(terms_of(new_text))
    is_same_passage = len(first & second) >= _SAME_PASSAGE * len(first | second)
    is_numbered = new.version > old.version > ()
    if new.document is None:
        return is_numbered and is_same_passage
    # Rows of one file can look alike and differ in date, so a date alone needs the numbers to agree too.
    return is_numbered or (is_same_passage and {t for t in first if t[0].isdigit()} <= second)


def _time(value: object) -> datetime | None:
    try:
        if isinstance(value, str) and value.replace(".", "", 1).isdigit() and len(value) != len("20250131"):
            value = float(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            is_year = 1000 <= value <= 9999
            seconds = value / 1000 if value > _MILLISECONDS_FROM else value
            return datetime(int(value), 1, 1, tzinfo=UTC) if is_year else datetime.fromtimestamp(seconds, UTC)
        if isinstance(value, str):
            value = (
                datetime.fromisoformat(value.replace("/", "-")) if value[:4].isdigit() else parsedate_to_datetime(value)
            )
    except (ValueError, OverflowError, OSError):
        return None
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return datetime(value.year, value.month, value.day, tzinfo=UTC) if isinstance(value, date) else None
