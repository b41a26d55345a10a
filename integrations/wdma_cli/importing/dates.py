"""Times as files spell them. Where a date could be read two ways, the rest of the file or the person decides."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from wdma_cli.choices import DateOrder
from wdma_cli.importing.rows import UnreadableRowError
from wdma_core import InvalidInputError

_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CJK_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
# dateutil reads "GMT+2" as POSIX does, two hours west. People mean east.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_NO_TIME = {"", "-", "n/a", "na", "none", "null", "nan", "nat", "#n/a"}
_LONGEST_DATE = 100
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = (20_000, 80_000)
_UNIX_SECONDS = (10**8, 10**10)
# Left out because they name several zones: CST, IST, BST.
_ZONE_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "JST": 9,
}


def zone_named(name: str) -> tzinfo:
    """Look up the zone that times without one are in."""
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInputError(f"{name!r} is not a time zone. Use a name such as Europe/Lisbon.") from None


class OrderEvidence:
    """Collects what a file's dates show about the order of day and month."""

    def __init__(self) -> None:
        self._only: dict[DateOrder, str] = {}
        self._ambiguous: str | None = None

    def add(self, value: object, place: str) -> None:
        """Note one date."""
        if not isinstance(value, str) or not (match := _NUMERIC_DATE.search(value[:_LONGEST_DATE])):
            return
        readings = {order: day for order in (DateOrder.DMY, DateOrder.MDY) if (day := _day(match, order))}
        if len(readings) == 1:
            self._only.setdefault(next(iter(readings)), f"{match[0]} ({place})")
        elif len(set(readings.values())) == 2:
            self._ambiguous = self._ambiguous or f"{match[0]} ({place})"

    def order(self) -> DateOrder | None:
        """Return the one order that fits the file, or None when no date depends on it."""
        fix = "Pass --date-order dmy if the day comes first, or --date-order mdy if the month does."
        if len(self._only) == 2:
            day_first, month_first = self._only[DateOrder.DMY], self._only[DateOrder.MDY]
            raise InvalidInputError(f"{day_first} has the day first, but {month_first} has the month first. {fix}")
        if self._ambiguous and not self._only:
            raise InvalidInputError(f"The date {self._ambiguous} can be read two ways, and no other settles it. {fix}")
        return next(iter(self._only), None)


def read_time(value: object, order: DateOrder | None, zone: tzinfo) -> datetime | None:
    """Read a time, or None when the field is blank."""
    text = " ".join(str(value).split()).lstrip("'")
    if text.lower() in _NO_TIME:
        return None
    try:
        if len(text) > _LONGEST_DATE:
            raise ValueError(text)
        moment = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, order)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except UnreadableRowError:
        raise
    except (ValueError, OverflowError, ArithmeticError):
        raise UnreadableRowError(f"{text[:40]!r} is not a date; write it as 2026-03-04 or 2026-03-04 15:30") from None


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return (_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))).replace(tzinfo=None)
    if text.isdigit() and len(text) in (8, 14) and text.startswith(("19", "20")):
        return parser.parse(text)
    for per_second in (1, 10**3, 10**6, 10**9):
        if _UNIX_SECONDS[0] <= number / per_second < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(text)


def _from_words(text: str, order: DateOrder | None) -> datetime:
    if match := _NUMERIC_DATE.search(text):
        day = _day(match, order or DateOrder.DMY)
        if day is None:
            raise UnreadableRowError(f"{match[0]!r} is not a date" + (f" in {order} order" if order else ""))
        text = text.replace(match[0], day.isoformat())
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _NAMED_OFFSET.sub(" ", _CJK_DATE.sub(r"\1-\2-\3 ", text).partition(" (")[0])
    # dateutil fills in what is missing. Two different defaults show whether it had to.
    defaults = (datetime(year, month, month, tzinfo=UTC).replace(tzinfo=None) for year, month in ((2000, 1), (2004, 3)))
    first, second = (parser.parse(text, default=default, tzinfos=_zone) for default in defaults)
    if first != second:
        raise UnreadableRowError(f"{text!r} lacks a day, a month or a year")
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        if name not in _ZONE_HOURS:
            raise UnreadableRowError(f"the time zone {name!r} is unknown or ambiguous; write an offset such as +01:00")
        offset = _ZONE_HOURS[name] * 3600
    return None if offset is None else timezone(timedelta(seconds=offset))


def _day(match: re.Match[str], order: DateOrder) -> date | None:
    parts = dict(zip(order.value, (int(match[1]), int(match[3]), int(match[4])), strict=True))
    year = parts["y"] if parts["y"] > 99 else parts["y"] + (2000 if parts["y"] < 69 else 1900)
    try:
        return date(year, parts["m"], parts["d"])
    except ValueError:
        return None
