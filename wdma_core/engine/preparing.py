"""The slow half of a write, done outside any transaction: splitting, screening, reading and embedding."""

from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.encoding import intake, timing
from wdma_core.engine.work import Access
from wdma_core.language.claims.reading import read
from wdma_core.language.passages import passages
from wdma_core.language.questions import only_asks
from wdma_core.language.relations.lookups import lookup_words
from wdma_core.language.terms import terms_of
from wdma_core.models.embedder import Embedder
from wdma_core.records import keys
from wdma_core.records.base import Vectors
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.memory import Draft, Entry, Record
from wdma_core.records.retention import RetentionState
from wdma_core.records.revision import RevisionState
from wdma_core.retention import kinds
from wdma_core.retention.critical import recognition
from wdma_core.retention.critical.wording import statements

_BATCH = 128
_EMBEDDED_TOOL_PASSAGES = 3  # the rest of a payload is found by its keywords


class Part(NamedTuple):
    """A short text, or one passage of a long one, ready to be stored."""

    text: str
    entry: Entry
    kind: Kind
    revision: RevisionState
    retention: RetentionState


class Prepared(NamedTuple):
    """All that storing one draft needs."""

    parts: list[Part]
    is_split: bool
    quarantine: str | None


def prepare(access: Access, drafts: Sequence[Draft]) -> list[Prepared]:
    """Prepare admitted drafts, with one call to the embedder for all of them."""
    split = [passages(draft.text) for draft in drafts]
    texts = [parts or [draft.text] for draft, parts in zip(drafts, split, strict=True)]
    wanted = [
        text
        for draft, parts in zip(drafts, texts, strict=True)
        for part in parts[: _EMBEDDED_TOOL_PASSAGES if draft.source is Source.TOOL else None]
        for text in (part, *_suspects(access, draft, part))
    ]
    wanted = list(dict.fromkeys(wanted))
    vectors = dict(zip(wanted, access.runtime.embed(wanted), strict=True))
    return [
        Prepared(
            parts=[_part(access, draft, text, vectors) for text in parts],
            is_split=bool(is_split),
            quarantine=intake.quarantine_reason(draft.text, draft.source, access.policy),
        )
        for draft, parts, is_split in zip(drafts, texts, split, strict=True)
    ]


def vectors_of(embedder: Embedder, records: Sequence[Record]) -> list[Vectors | None]:
    """Embed stored records afresh. A long text has no vector but those of its passages."""
    texts = [record.text for record in records if not record.parts]
    vectors = (
        vector for start in range(0, len(texts), _BATCH) for vector in embedder.embed(texts[start : start + _BATCH])
    )
    return [None if record.parts else next(vectors) for record in records]


def _part(access: Access, draft: Draft, text: str, vectors: dict[str, Vectors]) -> Part:
    terms = terms_of(text) or (keys.NO_WORDS,)
    lookups = set() if draft.source is Source.TOOL else timing.date_keys(text, draft.at)
    lookups |= {keys.ASKS} if only_asks(text) else set()
    revision, found = RevisionState(), recognition.Recognised()
    if intake.form_of(draft, access.policy) is Form.BELIEF:
        revision = timing.first_state(text, draft.at, access.policy.revision)
        lookups |= {f"#{word}" for word in lookup_words(read(text)).difference(terms) if len(word.split()) == 1}
    if _may_be_critical(access, draft) and text in vectors:
        judged = [text] if len(statements(text)) < 2 else _suspects(access, draft, text)
        classifier, policy = access.runtime.critical, access.policy.retention
        found = recognition.merged([recognition.recognise(each, vectors[each], classifier, policy) for each in judged])
        lookups |= {keys.situation(name, is_sure=found.is_sure) for name in found.bears_on}
    kind, decay = kinds.classify(text, draft.source)
    retention = RetentionState(
        decay=draft.decay or decay, pinned=draft.pinned, critical=found.critical, bears_on=found.bears_on
    )
    revision = revision.but(keyed=draft.key is not None)
    return Part(text, Entry((*terms, *sorted(lookups)), vectors.get(text)), draft.kind or kind, revision, retention)


def _may_be_critical(access: Access, draft: Draft) -> bool:
    """A less trusted source cannot claim the reserved share by sounding grave."""
    policy = access.policy
    return policy.retention.critical and policy.trust.of(draft.source, draft.origin) >= policy.trust.user


def _suspects(access: Access, draft: Draft, text: str) -> list[str]:
    return recognition.suspects(statements(text)) if _may_be_critical(access, draft) else []
