"""Check a caller's request to store a text, and make a draft of it."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks
from wdma_core.kernel.work import Work
from wdma_core.policy import Policy
from wdma_core.records import keys
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.memory import Draft, Record
from wdma_core.records.retention import DecayClass
from wdma_core.records.speech import Speech, Voice


def draft_of(
    now: datetime,
    /,
    text: object,
    *,
    source: object = Source.USER,
    origin: object = None,
    speaker: object = None,
    at: object = None,
    session: object = None,
    metadata: object = None,
    category: object = None,
    kind: object = None,
    decay: object = None,
    pinned: object = False,
    expires: object = None,
    key: object = None,
    replaces: object = None,
) -> Draft:
    """Check the arguments of `remember`."""
    return Draft(
        text=checks.text(text),
        at=now if at is None else checks.event_time(at, now),
        timed=at is not None,
        source=checks.choice(source, Source, "source"),
        origin=checks.label(origin, "origin"),
        speaker=checks.label(speaker, "speaker"),
        session=checks.label(session, "session"),
        category=checks.label(category, "category"),
        metadata=checks.metadata(metadata),
        kind=None if kind is None else checks.choice(kind, Kind, "kind"),
        decay=None if decay is None else checks.choice(decay, DecayClass, "decay"),
        pinned=checks.flag(pinned, "pinned"),
        expires=None if expires is None else checks.moment(expires, "expires", end_of_day=True),
        key=checks.label(key, "key"),
        replaces=checks.label(replaces, "replaces"),
        speech=Speech(has_no_hour=checks.is_day(at)),
    )


ARGUMENTS = tuple(inspect.signature(draft_of).parameters)[1:]


def draft_of_row(now: datetime, row: object, position: int, session: str | None) -> Draft:
    """Check one row of a batch, naming it in any error."""
    try:
        if not isinstance(row, Mapping) or "text" not in row:
            raise InvalidInputError("It must be a dict with a 'text' key.")
        if unknown := [name for name in row if name not in ARGUMENTS]:
            raise InvalidInputError(f"{unknown[0]!r} is not one of {', '.join(ARGUMENTS)}. Put it in 'metadata'.")
        draft = draft_of(now, **{**row, "session": session if row.get("session") is None else row["session"]})
        return as_turn(draft) if draft.session else draft
    except InvalidInputError as error:
        raise InvalidInputError.in_batch("rows", position, error) from error


def as_turn(draft: Draft) -> Draft:
    """Return a draft as a message of a chat, where what the assistant says is no note for later."""
    return replace(draft, speech=draft.speech.but(is_turn=True)) if draft.source is Source.ASSISTANT else draft


def wordings_of(said: Draft | Record) -> list[tuple[str | None, ...]]:
    """Return what identifies a message that comes again with no id: with its speaker and question, and then bare."""
    bare = said.source, said.text.strip()
    return (
        [(*bare, said.speaker, said.reply.question if said.reply else None), bare]
        if said.speaker or said.reply
        else [bare]
    )


def form_of(draft: Draft, policy: Policy) -> Form:
    """Tell whether a text may assert things."""
    asserts = draft.source in (Source.USER, Source.DOCUMENT)
    return Form.BELIEF if asserts or policy.trust.is_authoritative(draft.source, draft.origin) else Form.EPISODE


def fingerprint(work: Work, said: Draft | Record, terms: Sequence[str] = ()) -> str:
    """Return what two sayings of the same thing by the same source share. A record's key is among its `terms`."""
    scope = work.scope if isinstance(said, Draft) else said
    given = given_keys(work, said) if isinstance(said, Draft) else [term for term in terms if keys.is_given(term)]
    labels = (*work.scope.owner, scope.agent, scope.project, said.speaker, said.source, said.origin, given)
    setting = [said.reply.question] if said.reply else []
    setting += [said.speech.voice] if said.speech.voice is not Voice.OWN else []
    return work.runtime.ledger.digest(*labels, said.text.strip(), *setting)


def given_keys(work: Work, draft: Draft) -> tuple[str, ...]:
    """Return the lookup key for a draft's `key=`, if it has one."""
    return (keys.given(work.digest(draft.key)),) if draft.key else ()
