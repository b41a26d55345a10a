"""The slow half of a write, done outside any transaction: splitting, screening, reading and embedding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from wdma_core.conversation import roles
from wdma_core.conversation.acts import reads_as_english
from wdma_core.conversation.statements import gist, own_words
from wdma_core.critical import recognition
from wdma_core.critical.classifier import Basis, shipped
from wdma_core.kernel import drafts, safety
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.work import Access
from wdma_core.models.reader import Reading
from wdma_core.pipeline import books, notices
from wdma_core.policy import Policy
from wdma_core.records import keys
from wdma_core.records.base import Vectors, local
from wdma_core.records.enums import Form, Kind, Source, Status
from wdma_core.records.memory import Draft, Entry, Record, standing_alone
from wdma_core.records.retention import RetentionState
from wdma_core.records.revision import RevisionState, Span
from wdma_core.records.roles import CHATTER, Sentence
from wdma_core.records.speech import Segment, Voice
from wdma_core.retention import kinds
from wdma_core.revision import timing
from wdma_core.text.assertions import statements
from wdma_core.text.dates import mentioned_periods
from wdma_core.text.lexicon.kinds import kinds_named
from wdma_core.text.passages import passages
from wdma_core.text.questions import only_asks
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_MOST_READ = _MOST_APPRAISED = 32  # passages
_EMBEDDED_TOOL_PASSAGES = 3  # the rest of a payload is found by its keywords
_SURELY_GRAVE = 0.8


class Part(NamedTuple):
    """A short text, or one passage of a long one, ready to be stored."""

    fields: dict[str, Any]
    """The fields of its record that are not those of the whole message."""
    entry: Entry


class Prepared(NamedTuple):
    """All that storing one draft needs."""

    parts: list[Part]
    late: list[books.Late]
    """The passages of a book after those, which are not weighed one by one."""
    is_split: bool
    quarantine: str | None


def prepare(access: Access, drafts: Sequence[Draft], embeddings: Embeddings) -> list[Prepared]:
    """Prepare admitted drafts, with one call to the embedder for all of them."""
    notices.note_languages(access.runtime, drafts)
    split = [_split(draft, access.policy) for draft in drafts]
    groups = [parts or [draft] for draft, parts in zip(drafts, split, strict=True)]
    # This comes first, since the vectors that it makes are those of most one-sentence messages.
    sentences = [[sentences_in(part, embeddings, len(parts)) for part in parts] for parts in groups]
    vectors = embeddings.of_all(
        text
        for draft, parts in zip(drafts, groups, strict=True)
        for part in parts[: _EMBEDDED_TOOL_PASSAGES if draft.source is Source.TOOL else None]
        for text in _embedded(access, part)
    )
    ready = [
        [_part(access, part, embeddings, vectors, said) for part, said in zip(parts, read, strict=True)]
        for parts, read in zip(groups, sentences, strict=True)
    ]
    return [
        Prepared(
            parts=parts[:_MOST_APPRAISED],
            late=books.packed(draft, parts[_MOST_APPRAISED:]),
            is_split=bool(is_split),
            quarantine=safety.quarantine_reason(draft.text, draft.source, access.policy),
        )
        for draft, parts, is_split in zip(drafts, ready, split, strict=True)
    ]


def refiled(access: Access, record: Record, terms: Sequence[str], embeddings: Embeddings) -> tuple[Record, Entry]:
    """Read a record again after its words or its question changed. It keeps the keys that did not come from words."""
    draft = draft_again(record)
    sentences = sentences_in(draft, embeddings)
    part = _part(access, draft, embeddings, embeddings.of_all(_embedded(access, draft)), sentences)
    found = part.fields["retention"]
    retention = record.retention.but(critical=found.critical, bears_on=found.bears_on)
    kept = (term for term in terms if keys.is_link(term) and term not in part.entry.terms)
    return record.but(retention=retention, sentences=sentences), part.entry._replace(terms=(*part.entry.terms, *kept))


def draft_again(record: Record) -> Draft:
    """Return what is needed to read a stored text."""
    draft = Draft(record.text, record.said[0], record.source, record.origin, reply=record.reply, speech=record.speech)
    return replace(draft, pinned=record.retention.pinned)


def sentences_in(draft: Draft, embeddings: Embeddings, passages: int = 1) -> tuple[Sentence, ...]:
    """Read the sentences of one of the passages of a text, if they are the user's own words and no book."""
    is_own = draft.source is Source.USER and draft.speech.voice is Voice.OWN
    return roles.sentences_of(draft, embeddings.reading) if is_own and passages <= _MOST_READ else ()


def vectors_of(embed: Callable[[list[str]], Iterable[Vectors]], records: Sequence[Record]) -> list[Vectors | None]:
    """Embed stored records afresh. A long text has no vector but those of its passages."""
    texts = [record.statement() for record in records if not record.parts]
    vectors = iter(embed(texts) if texts else ())
    return [None if record.parts else next(vectors) for record in records]


def _split(draft: Draft, policy: Policy) -> list[Draft]:
    """Cut a text at each change of speaker or voice, and into passages. A short text of one voice stays whole."""
    parts: list[Draft] = []
    for (start, end), voice, speaker in draft.segments or [Segment((0, len(draft.text)))]:
        stretch = draft.text[start:end]
        whole = [(len(stretch) - len(stretch.lstrip()), len(stretch.rstrip()))] if draft.segments else []
        # Another's words are a document: findable, less trusted, and screened as one.
        source = draft.source if voice is Voice.OWN else Source.DOCUMENT
        planted = None if voice is Voice.OWN else safety.quarantine_reason(stretch, source, policy, is_pasted=True)
        parts += [
            replace(
                _cut(draft, (start + left, start + right), voice, is_first=not parts and not n),
                source=source,
                speaker=speaker or draft.speaker,
                planted=planted,
            )
            for n, (left, right) in enumerate(passages(stretch) or whole)
        ]
    return parts


def _cut(draft: Draft, span: Span, voice: Voice, *, is_first: bool) -> Draft:
    start, end = span
    muted = tuple(
        each.but(span=each.span and (max(each.span[0], start) - start, min(each.span[1], end) - start))
        for each in draft.speech.muted
        if each.span is None or (each.span[0] < end and each.span[1] > start)
    )
    speech = draft.speech.but(voice=voice, muted=muted, leans=draft.speech.leans and is_first)
    reply = draft.reply.but(end=min(draft.reply.end, end) - start) if draft.reply and is_first else None
    return replace(draft, text=draft.text[start:end], speech=speech, reply=reply)


def _part(
    access: Access,
    draft: Draft,
    embeddings: Embeddings,
    vectors: Mapping[str, Vectors],
    sentences: tuple[Sentence, ...],
) -> Part:
    text, policy = draft.text, access.policy
    findable = standing_alone(text, draft.reply)
    at = draft.at if draft.speech.has_no_hour else local(draft.at, access.zone)
    terms = terms_of(findable) or (keys.NO_WORDS,)
    lookups = set() if draft.source is Source.TOOL else _date_keys(text, at)
    lookups |= {keys.ASKS} if only_asks(text) else set()
    lookups |= {keys.TURN} if draft.speech.is_turn else set()
    form = drafts.form_of(draft, policy) if draft.speech.voice is Voice.OWN else Form.EPISODE
    revision, found = RevisionState(), recognition.Recognised()
    if form is Form.BELIEF:
        revision = timing.first_state(draft, at, policy.revision)
    meant = gist(draft)
    if _may_be_critical(access, draft) and findable in vectors:
        if embeddings.reading and access.runtime.is_multilingual and not reads_as_english(meant):
            each = _critical_in_any_language(draft, sentences, embeddings.reading, policy)
        else:
            each = _critical_in_english(access, draft, embeddings, vectors)
        found = recognition.merged(list(each.values()))
        grave = {said for words in each if each[words].critical for said in statements(words)}
        sentences = tuple(
            s.but(is_critical=True) if grave.intersection(statements(text[slice(*s.span)])) else s for s in sentences
        )
        lookups |= {keys.situation(name, is_sure=found.is_sure) for name in found.bears_on}
    kind, decay = kinds.classify(meant, draft.source)
    lookups |= kinds_named(own_words(draft), is_liking=kind is Kind.PREFERENCE) if form is Form.BELIEF else set()
    retention = RetentionState(
        decay=draft.decay or decay, pinned=draft.pinned, critical=found.critical, bears_on=found.bears_on
    )
    fields = {
        "text": text,
        "source": draft.source,
        "speaker": draft.speaker,
        "form": form,
        "kind": draft.kind or kind,
        "confidence": policy.trust.of(draft.source, draft.origin),
        "reply": draft.reply,
        "speech": draft.speech,
        "sentences": sentences,
        "revision": revision.but(keyed=draft.key is not None),
        "retention": retention,
    }
    fields |= {"hold": Status.QUARANTINED, "hold_reason": draft.planted} if draft.planted else {}
    return Part(fields, Entry((*terms, *sorted(lookups)), vectors.get(findable)))


def _critical_in_english(
    access: Access, draft: Draft, embeddings: Embeddings, vectors: Mapping[str, Vectors]
) -> dict[str, recognition.Recognised]:
    meant, findable = gist(draft), standing_alone(draft.text, draft.reply)
    judged = {each: each for each in _suspects(access, draft)} if len(statements(meant)) > 1 else {meant: findable}
    found = {}
    for words, key in judged.items():
        own = vectors.get(key, vectors[findable])  # the word lists alone make no use of it
        read = embeddings.as_read(key, own)
        basis, vector = (Basis.WORDS, own) if read is None else (Basis.BOTH, read)
        found[words] = recognition.recognise(words, vector, shipped(basis), access.policy.retention)
    return found


def _critical_in_any_language(
    draft: Draft, sentences: Sequence[Sentence], reading: Reading, policy: Policy
) -> dict[str, recognition.Recognised]:
    own, reply = own_words(draft), draft.reply
    spans = [each.span for each in sentences if each.role not in CHATTER] if sentences else sentence_spans(own)
    found = {}
    for start, end in spans[:_MOST_READ]:
        question = reply.question if reply and not start and reply.agrees is not False else ""
        words = f"{question} {own[start:end]}".strip()
        critical, chance = roles.gravity_of(words, reading)
        if critical:
            vector, classifier = reading.vector(words), shipped(Basis.VECTOR)
            situations = recognition.bears_on(critical, words, vector, classifier, policy.retention)
            found[own[start:end]] = recognition.Recognised(critical, situations, is_sure=chance >= _SURELY_GRAVE)
    return found


def _embedded(access: Access, draft: Draft) -> list[str]:
    suspects = _suspects(access, draft) if access.runtime.has_default_vectors else []
    return [standing_alone(draft.text, draft.reply), *suspects]


def _may_be_critical(access: Access, draft: Draft) -> bool:
    """Tell whether a draft's source may claim the reserved share. Sounding grave is not enough."""
    policy = access.policy
    is_trusted = policy.trust.of(draft.source, draft.origin) >= policy.trust.user and draft.speech.voice is Voice.OWN
    return policy.retention.critical and is_trusted


def _suspects(access: Access, draft: Draft) -> list[str]:
    return recognition.suspects(statements(gist(draft))) if _may_be_critical(access, draft) else []


def _date_keys(text: str, at: datetime) -> set[keys.Key]:
    """Return the lookup keys of the days and months that a text speaks of."""
    return {key for period in mentioned_periods(text, at) for key in keys.of_period(period.start, period.end)}
