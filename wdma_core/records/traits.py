"""What a record may turn out to be. The ledger keeps it beside each row, so that only likely ones are read."""

import re
from enum import IntFlag

from wdma_core.records.enums import SPOKEN, Form, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.retention import Critical, Regime
from wdma_core.records.revision import Effect
from wdma_core.records.roles import CHATTER, DIRECTING, FORMATIVE, LASTING, Role

# Search passes over a question, so the classifier's word alone must not make one of a statement.
_ASKING = re.compile(r"(?i)[?？¿]|^(?:wh\w+|how|am|is|are|was|do|does|did|have|can|should)\b")


class Trait(IntFlag):
    """A status or tier needs its trait, which never proves it. The values are part of the stored format."""

    SUPERSEDED = 1
    DISPUTED = 2
    EXPIRED = 4
    QUARANTINED = 8
    REVOKED = 16
    SHORT_TERM = 32
    EPISODIC = 64
    LONG_TERM = 128
    PINNED = 256
    DIRECTS = 512
    """It has an instruction of any sort."""
    ALWAYS = 1024
    """It has one that needs no condition, or lifts one."""
    IDENTITY = 2048
    LASTING = 4096
    """It tells of identity, circumstances or preferences."""
    PRIVATE = 8192
    CHATTER = 16_384
    CRITICAL = 32_768
    """It is about safety, or sets a limit."""
    PREFERENCE = 65_536
    FORMATIVE = 131_072
    """It tells of a formative event, or is a summary that quotes one."""
    QUESTION = 262_144
    """It is a whole message that asks for something, and tells nothing."""


def trait_for(name: str | None) -> Trait | None:
    """Return the trait of a status or tier, if it has one."""
    return Trait.__members__.get(name.upper()) if name else None


def consequence_of(record: Record) -> float:
    """Return the highest consequence of the sentences that a record holds or quotes."""
    return max((each.consequence for each in record.sentences), default=record.detail.get("consequence", 0.0))


def traits_of(record: Record) -> Trait:
    """Return all that a record may be."""
    effects, retention = {mark.effect for mark in record.revision.marks}, record.retention
    is_kept = retention.regime is not Regime.BUFFER or retention.pinned
    is_derived = record.form not in SPOKEN
    roles = {each.role for each in record.sentences}
    is_chatter = roles and roles.issubset(CHATTER) and not retention.critical
    held = {
        Trait.SUPERSEDED: Effect.SUPERSEDED in effects,
        Trait.DISPUTED: Effect.DISPUTED in effects,
        Trait.EXPIRED: record.expires or record.revision.passing or record.source is Source.TOOL,
        Trait.QUARANTINED: record.hold is Status.QUARANTINED,
        Trait.REVOKED: record.hold is Status.REVOKED or any(each.request for each in record.speech.muted),
        Trait.SHORT_TERM: not retention.compacted,
        Trait.EPISODIC: record.form is Form.SUMMARY,
        Trait.LONG_TERM: is_derived or (retention.compacted and is_kept),
        Trait.PINNED: retention.pinned and not record.parts,
        Trait.DIRECTS: not roles.isdisjoint(DIRECTING),
        Trait.ALWAYS: not roles.isdisjoint((Role.INSTRUCTION, Role.WITHDRAWAL)),
        Trait.IDENTITY: Role.IDENTITY in roles,
        Trait.PREFERENCE: Role.PREFERENCE in roles,
        Trait.LASTING: not roles.isdisjoint(LASTING),
        Trait.PRIVATE: any(each.is_private for each in record.sentences),
        Trait.FORMATIVE: consequence_of(record) >= FORMATIVE,
        Trait.CHATTER: is_chatter,
        Trait.QUESTION: is_chatter and Role.QUESTION in roles and not record.parent and _ASKING.search(record.text),
        Trait.CRITICAL: retention.critical in (Critical.SAFETY, Critical.CONSTRAINT) and not record.parts,
    }
    return Trait(sum(trait for trait, is_held in held.items() if is_held))
