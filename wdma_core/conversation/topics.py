"""Find the sentences that are about a topic, wherever and however they were said."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wdma_core.conversation import coverage, foreign_topics
from wdma_core.conversation.acts import looks_foreign
from wdma_core.influence import search
from wdma_core.kernel import neighbours, resolve
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.work import Access, Work, read, reading
from wdma_core.models.reader import Reading
from wdma_core.records import keys
from wdma_core.records.enums import SPOKEN, Form
from wdma_core.records.memory import Record
from wdma_core.records.results import StoredMemory
from wdma_core.records.revision import Span
from wdma_core.text import echoes
from wdma_core.text.languages import is_foreign, key_terms
from wdma_core.text.terms import terms_of

_CANDIDATES = 60
_MOST_SEEDS = 3
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")


class Fact(NamedTuple):
    """One sentence or clause of a record."""

    record: Record
    span: Span

    @property
    def text(self) -> str:
        """Its words, after the question that it answers, if any."""
        return self.record.statement(self.span)


def facts_in(records: Iterable[Record]) -> list[Fact]:
    """Return every fact of some records."""
    return [Fact(record, span) for record in records if record.form in SPOKEN for span in resolve.facts(record)]


def about(access: Access, topic: str, is_eligible: Callable[[Record], bool] = lambda _: True) -> list[Fact]:
    """Return the facts that a topic covers, and their echoes, oldest first. The models run outside any transaction."""
    embeddings = Embeddings(access.runtime)
    records: dict[str, Record] = {}
    chosen: list[Fact] = []
    seeds = [topic]
    for _ in range(2):  # "still unemployed" is nearer to "I lost my job" than to "my job"
        vectors = {topic: embeddings.of_query(topic)} if seeds == [topic] else embeddings.of_all(seeds)
        for seed in seeds:
            found = read(access, search.nearest, vectors[seed], key_terms(seed), _CANDIDATES)
            records |= {record.id: record for record in found if is_eligible(record)}
        chosen = _covered(topic, facts_in(records.values()), embeddings)
        seeds = [fact.text for fact in chosen[:_MOST_SEEDS]]
    rare = {term for fact in chosen for term in echoes.rare_terms(fact.record.sentence(fact.span))}
    figures: dict[str, set[str]] = {}
    for fact in chosen:
        figures.setdefault(fact.record.root, set()).update(_FIGURE.findall(fact.record.sentence(fact.span)))
    with reading(access) as work:
        holders = {r.id: r for term in rare for r in neighbours.containing(work, (term,), 1.0) if work.can_read(r)}
        answers = {id: neighbours.holding(work, keys.answers(id), _CANDIDATES) for id, own in figures.items() if own}
    echoing = [fact for fact in facts_in(filter(is_eligible, holders.values())) if _echoes(fact, rare)]
    echoing += [  # in the answer to a fact, even a short figure is that fact's
        fact
        for id, parts in answers.items()
        for fact in facts_in(filter(is_eligible, parts))
        if not figures[id].isdisjoint(_FIGURE.findall(fact.text))
    ]
    unique = {(fact.record.id, fact.span): fact for fact in (*chosen, *echoing)}
    return sorted(unique.values(), key=lambda fact: (fact.record.at, fact.record.seq, fact.span))


def presented(work: Work, facts: Sequence[Fact]) -> list[StoredMemory]:
    """Return facts as callers see them."""
    return [resolve.presented(record, resolve.sentence(work, record, span)) for record, span in facts]


def _covered(topic: str, facts: Sequence[Fact], embeddings: Embeddings) -> list[Fact]:
    model = embeddings.reading
    if model is None or (is_foreign(topic) and not model.is_multilingual):
        return [fact for fact in facts if coverage.names(fact.text, topic)]
    stated = [fact for fact in facts if _is_stated(fact)]
    # A question or an echo often names a topic more plainly than the fact does, and must not set the bar for it.
    groups = ((stated, True), (facts, False))
    return [
        fact
        for group, wanted in groups
        for fact, is_covered in zip(group, _on_topic(topic, [f.text for f in group], model, wanted), strict=True)
        if is_covered and _is_stated(fact) is wanted
    ]


def _on_topic(topic: str, sentences: Sequence[str], model: Reading, are_stated: bool) -> list[bool]:
    """What weighs English sentences was fitted to their words, so it serves only where most are English."""
    if model.is_multilingual and 2 * sum(map(looks_foreign, sentences)) > len(sentences):
        return foreign_topics.on_topic(topic, sentences, model.vector, guess=are_stated)
    return coverage.on_topic(topic, sentences, model.aligned_tokens)


def _is_stated(fact: Fact) -> bool:
    is_request = any(each.request == fact.record.root for each in fact.record.speech.muted if each.span == fact.span)
    return fact.record.form is Form.BELIEF and not (is_request or fact.text.endswith(("?", "？")))


def _echoes(fact: Fact, rare: set[str]) -> bool:
    """Tell whether a fact repeats a rare term. A name may recur in another matter, but a number is the same."""
    shared = rare.intersection(terms_of(fact.text))
    is_own = fact.record.form is Form.BELIEF and shared <= set(terms_of(fact.record.sentence(fact.span)))
    return bool(shared) and not (is_own and all(map(str.isalpha, shared)))
