"""What a record may turn out to be. The ledger keeps it beside each row, so that a listing reads only likely ones."""

from enum import IntFlag

from wdma_core.records.enums import SPOKEN, Form, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.retention import Regime
from wdma_core.records.revision import Effect


class Trait(IntFlag):
    """Each is needed for a status or tier, and never proves it. The values are part of the stored format."""

    SUPERSEDED = 1
    DISPUTED = 2
    EXPIRED = 4
    QUARANTINED = 8
    REVOKED = 16
    SHORT_TERM = 32
    EPISODIC = 64
    LONG_TERM = 128


def trait_for(name: str | None) -> Trait | None:
    """Return the trait of a status or tier, if it has one."""
    return Trait.__members__.get(name.upper()) if name else None


def traits_of(record: Record) -> Trait:
    """Return all that a record may be."""
    effects, retention = {mark.effect for mark in record.revision.marks}, record.retention
    is_kept = retention.regime is not Regime.BUFFER or retention.pinned
    is_derived = record.form not in SPOKEN
    held = {
        Trait.SUPERSEDED: Effect.SUPERSEDED in effects,
        Trait.DISPUTED: Effect.DISPUTED in effects,
        Trait.EXPIRED: record.expires or record.revision.passing or record.source is Source.TOOL,
        Trait.QUARANTINED: record.hold is Status.QUARANTINED,
        Trait.REVOKED: record.hold is Status.REVOKED or any(each.request for each in record.speech.muted),
        Trait.SHORT_TERM: not retention.compacted,
        Trait.EPISODIC: record.form is Form.SUMMARY,
        Trait.LONG_TERM: is_derived or (retention.compacted and is_kept),
    }
    return Trait(sum(trait for trait, is_held in held.items() if is_held))
