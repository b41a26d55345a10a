"""Check the facts of an answer, and store those that are borne out."""

from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.advice import support
from wdma_core.advice.batches import Batch
from wdma_core.advice.said import Said, still_standing
from wdma_core.advice.support import Fact
from wdma_core.conversation import roles
from wdma_core.kernel.derived import derive
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.safety import quarantine_reason, storable
from wdma_core.kernel.work import Access, Work
from wdma_core.models import sketches
from wdma_core.records import keys
from wdma_core.records.detail import Detail
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.memory import Draft, Entry
from wdma_core.records.retention import Regime, RetentionState
from wdma_core.records.roles import DIRECTING, LASTING, Role, Sentence
from wdma_core.retention import kinds
from wdma_core.text.lexicon.kinds import kinds_named
from wdma_core.text.terms import terms_of

_MOST_OF_A_SENTENCE = 6
_INHERITED = ("origin", "speaker", "agent", "project", "session", "category", "said", "confidence")


class Ready(NamedTuple):
    """A fact with all that storing it needs."""

    fact: Fact
    entry: Entry
    sentence: Sentence
    kind: Kind


class Group(NamedTuple):
    """The facts of one sentence."""

    of: Said
    facts: list[Ready]
    is_complete: bool


def prepared(access: Access, batch: Batch, offered: Sequence[tuple[Said, str]]) -> list[Group]:
    """Return the facts that are borne out, by sentence. The models run, so call it outside a transaction."""
    groups = [
        _borne_out(access, said, lead_up, [text for of, text in offered if of.key == said.key])
        for said, lead_up in batch.lead_ups
    ]
    embeddings = Embeddings(access.runtime)
    embeddings.of_all(fact.text for group in groups for fact in group)
    ready = ([each for fact in group if (each := _ready(fact, embeddings))] for group in groups)
    return [
        Group(said, own, support.are_complete([each.fact for each in own], said))
        for (said, _), own in zip(batch.lead_ups, ready, strict=True)
        if own
    ]


def store(work: Work, group: Group) -> int:
    """Store the facts of one sentence, as far as what they were made of still stands, and return how many."""
    kept = [each for each in group.facts if still_standing(work, _made_of(each.fact)) == _made_of(each.fact)]
    if not kept or _has_facts(work, group.of):
        return 0
    source, is_complete = work.get(group.of.record.id), group.is_complete and len(kept) == len(group.facts)
    for fact, entry, sentence, kind in kept:
        derive(
            work,
            Form.FACT,
            fact.text,
            source.source,
            entry,
            kind=kind,
            sentences=(sentence,),
            sources=tuple(each.record.id for each in _made_of(fact)),
            detail=Detail(spans=tuple(each.span for each in _made_of(fact)), is_complete=is_complete),
            retention=RetentionState(regime=Regime.PROMOTED, compacted=True),
            **{name: getattr(source, name) for name in _INHERITED},
        )
    return len(kept)


def _borne_out(access: Access, said: Said, lead_up: Sequence[Said], texts: Sequence[str]) -> list[Fact]:
    """Check the distinct facts of one sentence. One that only says it again is of no use."""
    distinct = {frozenset(terms_of(text)): text for text in texts[:_MOST_OF_A_SENTENCE]}
    distinct.pop(frozenset(terms_of(said.text)), None)
    found = (support.borne_out(text, said, lead_up) for text in distinct.values())
    return [
        fact
        for fact in found
        if fact and storable(fact.text, access.policy) == fact.text
        # A model wrote it, so it is screened as the assistant's words are.
        if not quarantine_reason(fact.text, Source.ASSISTANT, access.policy)
    ]


def _ready(fact: Fact, embeddings: Embeddings) -> Ready | None:
    """Read a fact as a user's sentence is read. It may never become an instruction."""
    read = roles.sentences_of(Draft(fact.text, fact.of.record.at), embeddings.reading)[0]
    if read.role in DIRECTING:
        return None
    vector, kind = embeddings.of_all([fact.text])[fact.text], kinds.classify(fact.text, Source.USER)[0]
    own = next((each for each in fact.of.record.sentences if each.span == fact.of.span), read)
    sentence = read.but(
        role=read.role if read.role in LASTING else Role.FACT,
        is_private=read.is_private or own.is_private,
        sketch=sketches.of(embeddings.reading.vector(fact.text)) if embeddings.reading else "",
    )
    lookups = sorted(kinds_named(fact.text, is_liking=kind is Kind.PREFERENCE))
    return Ready(fact, Entry((*terms_of(fact.text), *lookups, keys.FACT), vector), sentence, kind)


def _made_of(fact: Fact) -> list[Said]:
    return [fact.of, fact.lender] if fact.lender else [fact.of]


def _has_facts(work: Work, said: Said) -> bool:
    known = (each for each in work.tx.memories.derived_from([said.record.id]).values() if each.form is Form.FACT)
    return any((each.sources[0], each.detail["spans"][0]) == said.key for each in known)
