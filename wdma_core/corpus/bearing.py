"""Tell which documents bear on a request, by the model that weighs memories."""

from collections.abc import Sequence

import numpy as np

from wdma_core.influence import ranking, relevance, second_opinion, weighing
from wdma_core.kernel.work import Access
from wdma_core.records.query import Need, Query
from wdma_core.text.languages import is_foreign
from wdma_core.text.passages import passages
from wdma_core.text.terms import terms_of

_MOST_PASSAGES = 4  # of each document: those with most of the request's words
_SMALL_TALK = 0.7


def bearing_on(access: Access, query: Query, texts: Sequence[str]) -> set[int]:
    """Return the positions of the texts with a passage that is likely to help. It embeds, so hold no transaction."""
    cut = [(n, each) for n, text in enumerate(texts) for each in _likeliest_passages(text, query)]
    if not cut or query.wants(Need.TALK) >= _SMALL_TALK:
        return set()
    # "How do I install it?" needs no memory of the user, but it does need a document.
    query = query._replace(needs={Need.ASK: 1.0})
    evidence = _evidence(access, query, [passage for _, passage in cut])
    ranked = ranking.rank(evidence, access.policy.search)
    if not len(at := np.flatnonzero(ranked.score)):
        return set()
    weighed = weighing.weigh(query, evidence, ranked, at, access.policy)
    return {cut[at[each.number]][0] for each in weighed if each.doubt is None}


def _likeliest_passages(text: str, query: Query) -> list[str]:
    found = [text[start:end] for start, end in passages(text)] or [text]
    return sorted(found, key=lambda each: -len(set(query.terms).intersection(terms_of(each))))[:_MOST_PASSAGES]


def _evidence(access: Access, query: Query, texts: list[str]) -> ranking.Evidence:
    vectors, terms = np.array(access.runtime.embed(texts)), [set(terms_of(text)) for text in texts]
    every, zeros = np.ones(len(texts), np.bool_), np.zeros(len(texts), np.int64)
    holders = [np.flatnonzero([term in own for own in terms]) for term in query.terms]
    length = np.array([max(1, len(own)) for own in terms], np.float32)
    cosine, bearing = query.on_scale(vectors @ query.vector), None
    if access.runtime.has_default_vectors:
        bearing = vectors @ relevance.probe(query.vector)
    elif access.runtime.reader and not is_foreign(query.text):
        cosine, bearing = second_opinion.of_texts(access.runtime.reader, query, texts, cosine)
    return ranking.Evidence(
        eligible=every,
        cosine=cosine,
        sampled=slice(None),
        keywords=ranking.keyword_scores(holders, every, length, access.policy.search),
        holders=holders,
        length=length,
        previous=zeros - 1,
        next=zeros - 1,
        session=zeros,
        by_named_speaker=~every,
        in_named_period=~every,
        only_asks=~every,
        age_seconds=zeros,
        traits=zeros,
        bearing=bearing,
    )
