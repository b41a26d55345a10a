"""The first pass over a source: it settles whatever must be known before anything is stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from typing import Any, NamedTuple

from wdma_cli.choices import DateOrder
from wdma_cli.importing.dates import OrderEvidence, read_time, zone_named
from wdma_cli.importing.messages import Message, messages_in
from wdma_cli.importing.rows import (
    ForeignRowError,
    LeftOut,
    Options,
    Rejected,
    Source,
    UnreadableRowError,
    not_understood,
)
from wdma_cli.importing.shapes import object_of
from wdma_core import InvalidInputError

DEFAULT_SESSION = "imported"
_OWNERS_NAMED = 8


class Ready(NamedTuple):
    """A message as `remember_messages` takes it."""

    place: str
    session: str
    message: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """A source that has been read once, and can be imported without guessing."""

    source: Source
    options: Options
    total: int
    date_order: DateOrder | None
    has_several_owners: bool
    left_out: Counter[LeftOut]

    @classmethod
    def survey(cls, source: Source, options: Options) -> "Plan":
        """Read the whole source. Raises if it is not understood, its dates are ambiguous or it mixes people."""
        zone_named(options.timezone)
        evidence = OrderEvidence()
        owners: Counter[str] = Counter()
        left_out: Counter[LeftOut] = Counter()
        total, is_understood, foreign = 0, False, None
        for message in _messages(source, options):
            if isinstance(message, Rejected):
                foreign = foreign or (message if message.is_foreign else None)
            elif isinstance(message.body, LeftOut):
                left_out[message.body] += _is_wanted(message, options)
                continue
            else:
                is_understood = True
                owners.update(filter(None, [message.owner]))
                evidence.add(message.when, message.place)
                evidence.add(message.conversation_start, message.place)
            total += _is_wanted(message, options)
        if foreign and not is_understood and not options.from_sessions:
            raise not_understood(f"It is {source.description}, but at {foreign.place} WDMA {foreign.cause}.")
        _check_owners(owners, options.from_users)
        if not total:
            where = " in the sessions named" if options.from_sessions else ""
            others = "".join(f" Left out {count:,}: {why.value}" for why, count in (+left_out).items())
            raise InvalidInputError(f"It was read as {source.description}, and holds no messages{where}.{others}")
        return cls(source, options, total, options.date_order or evidence.order(), len(owners) > 1, +left_out)

    def messages(self) -> Iterator[Ready | Rejected]:
        """Yield each message with its time and an id that is the same on every run."""
        zone = zone_named(self.options.timezone)
        latest: dict[str | None, tuple[datetime | None, int]] = {}
        for message in _messages(self.source, self.options):
            if isinstance(message, Rejected):
                yield message
            elif isinstance(message.body, LeftOut):
                continue
            elif self.has_several_owners and message.owner is None:
                yield Rejected(message.place, "the file has several users, and this row names none")
            elif _is_wanted(message, self.options):
                before, position = latest.get(message.session, (None, 0))
                try:
                    at = read_time(message.when, self.date_order, zone) or before
                    at = at or read_time(message.conversation_start, self.date_order, zone)
                except UnreadableRowError as error:
                    yield Rejected(message.place, str(error))
                    continue
                # Counting from the last change of time keeps ids steady when rows are added elsewhere.
                position = position + 1 if at == before else 1
                latest[message.session] = (at, position)
                identity = (
                    {"id": f"{at.isoformat()}#{position}", "at": _day_or_time(at)} if at else {"id": f"#{position}"}
                )
                session = self.options.session or message.session or DEFAULT_SESSION
                yield Ready(message.place, session, identity | message.body)


def _day_or_time(at: datetime) -> date:
    """A file that gives only days must not have them shifted into the user's zone."""
    return at.date() if not at.utcoffset() and at.time() == time.min else at


def _messages(source: Source, options: Options) -> Iterator[Message | Rejected]:
    """A reply that names no user belongs to whoever spoke last in its session."""
    last_owner: dict[str | None, str | None] = {}
    messages: Sequence[Message | Rejected]
    for row in source.rows():
        try:
            messages = [row] if isinstance(row, Rejected) else messages_in(row, options)
        except UnreadableRowError as error:
            messages = [Rejected(row.place, str(error), isinstance(error, ForeignRowError))]
        except RecursionError:
            messages = [Rejected(row.place, "nested too deeply")]
        for message in messages:
            if isinstance(message, Rejected):
                yield message
            elif not options.from_sessions or message.session in options.from_sessions:
                if message.owner or object_of(message.body).get("role") == "user":
                    last_owner[message.session] = message.owner
                yield replace(message, owner=last_owner.get(message.session))


def _is_wanted(message: Message | Rejected, options: Options) -> bool:
    return isinstance(message, Rejected) or not options.from_users or message.owner in (None, *options.from_users)


def _check_owners(owners: Counter[str], wanted: tuple[str, ...]) -> None:
    names = ", ".join(f"{name} ({rows:,})" for name, rows in owners.most_common(_OWNERS_NAMED))
    names += ", ..." if len(owners) > _OWNERS_NAMED else ""
    if missing := [name for name in wanted if name not in owners]:
        found = f"It has rows of {names}." if owners else "It names no users; leave out --from-user."
        raise InvalidInputError(f"No row belongs to {missing[0]!r}. {found}")
    if len(owners) > 1 and not wanted:
        raise InvalidInputError(
            f"It has rows of {len(owners):,} users: {names}. Say whose to import with --from-user, "
            "so that one person's memories do not become another's."
        )
