"""Decide what of a text is stored, and as what."""

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from wdma_core.conversation.packaging import without_binary
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks
from wdma_core.policy import Policy
from wdma_core.records.consent import Consent
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.memory import Draft, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.retention import DecayClass
from wdma_core.records.speech import Speech
from wdma_core.text.filler import is_filler
from wdma_core.text.injected import without_injected
from wdma_core.text.planted import planted_instruction
from wdma_core.text.secrets import redact

_NOT_WORDS = frozenset({"id", "tool_call_id", "signature", "image", "audio", "data", "base64"})
_DATA_URL = re.compile(r"data:[\w.+/;=-]{0,200};base64,\S*$")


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


def storable(text: str, policy: Policy) -> str:
    """Return a text without our own injected context and, unless the policy keeps them, without secrets."""
    text = without_injected(text)
    return redact(text) if policy.privacy.redact_secrets else text


def storable_json(value: Any, policy: Policy) -> Any:
    """Apply `storable` to every text in a JSON value, but for ids and encoded media."""
    if isinstance(value, dict):
        return {key: _storable_field(key, item, policy) for key, item in value.items()}
    if isinstance(value, list):
        return [storable_json(item, policy) for item in value]
    if isinstance(value, str) and not _DATA_URL.match(value):
        return storable(checks.text(value, limit=len(value)), policy)
    return value


def _storable_field(key: str, value: Any, policy: Policy) -> Any:
    if not isinstance(value, str):
        return storable_json(value, policy)
    if key in _NOT_WORDS and " " not in value:
        return value
    cleaned = storable_json(value, policy)
    # A value can be a secret only by its name, as under "password".
    prefix = f'"{key}": "'
    named = storable(f'{prefix}{cleaned}"', policy) if len(cleaned) < checks.MAX_LABEL else ""
    return named[len(prefix) : -1] if named.startswith(prefix) and named.endswith('"') else cleaned


def admit(draft: Draft, policy: Policy) -> Draft | Reason:
    """Return the draft as it may be stored, or why nothing of it is."""
    if draft.source is Source.SYSTEM:
        return Reason.SYSTEM_PROMPT
    words = without_binary(draft.text)
    text = storable(words if words == draft.text else words.strip(), policy)
    return Reason.INJECTED if not text.strip() and words.strip() else replace(draft, text=text)


def has_content(draft: Draft) -> bool:
    """Tell whether a text says anything."""
    # "OK" from a tool is its whole result, and what a caller keyed or pinned has content for them.
    meant = draft.source is Source.TOOL or draft.key or draft.replaces or draft.pinned
    is_answer = draft.reply is not None and draft.reply.agrees is not None
    return bool(draft.text.strip(" \t\r\n\0")) and bool(meant or is_answer or not is_filler(draft.text))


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


def quarantine_reason(text: str, source: Source, policy: Policy) -> str | None:
    """Say why a text must wait for review. Only the user may instruct the agent."""
    return planted_instruction(text) if policy.trust.quarantine and source is not Source.USER else None


def is_consented(consents: Sequence[Consent], session: str | None, category: str | None, default: bool) -> bool:
    """Follow the most specific answer that applies, and of two as specific, the refusal."""
    applying = [
        ((consent.session is not None) + (consent.category is not None), not consent.granted)
        for consent in consents
        if consent.session in (None, session) and consent.category in (None, category)
    ]
    return not max(applying)[1] if applying else default
