"""Find what repeats the words that are being forgotten."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Form, Source
from wdma_core.records.memory import Record
from wdma_core.records.revision import Span
from wdma_core.records.speech import Voice
from wdma_core.storage.view import Mask, View
from wdma_core.text import echoes
from wdma_core.text.quotes import Quoted
from wdma_core.text.terms import terms_of

_FEW = 16


class Gone(NamedTuple):
    """A record, or a sentence of it, and the terms by which a copy of it is known."""

    record: Record
    quoted: Quoted
    terms: tuple[str, ...]


def described(work: Work, going: Sequence[tuple[Record, Span | None]]) -> list[Gone]:
    """Describe some records, or sentences of them. A long message is described by its passages."""
    others, found = cache(partial(_other_sources, work)), []
    for record, span in going:
        if not record.parts:
            text, reply = record.sentence(span), record.reply_at(span)
            is_a_source = record.source is not Source.ASSISTANT and record.form in SPOKEN
            rare = _known_only_from(work, text, others(record.root)) if is_a_source else frozenset()
            quoted = Quoted(text, reply.question if reply else None, rare, is_sentence=span is not None)
            found.append(Gone(record, quoted, terms_of(text) if record.form is Form.BELIEF else ()))
    return found


def among_memories(work: Work, gone: Sequence[Gone], from_seq: int = 0) -> set[str]:
    """Return the ids of the messages that repeat any of them, of those that came from some `seq` on."""
    view, share = work.tx.view(), work.policy.trust.echo_share
    among = view["alive"] & (np.arange(view.size) + view.base >= from_seq)
    among[[each.record.seq - view.base for each in gone if not each.quoted.is_sentence]] = False
    holders, ids = cache(lambda term: (found := view.holders(term))[among[found]]), set[str]()
    for record, quoted, terms in gone if among.any() else ():
        for wanted in (*[terms] * (len(terms) > 1), *((term,) for term in quoted.rare)):
            positions = neighbours.in_most([holders(term) for term in wanted], share)
            others = work.tx.memories.at(positions + view.base).values()
            ids |= {other.root for other in others if other.root not in ids and _may_copy(work, record, other, wanted)}
    return ids


def _may_copy(work: Work, original: Record, other: Record, terms: Sequence[str]) -> bool:
    """Tell whether an episode, or the question that a reply keeps, could have taken some terms from the original."""
    can_read = work.scope._replace(agent=other.agent, project=other.project).can_read(original.agent, original.project)
    if other.reply and other.root != original.root and original.form is Form.BELIEF:
        return can_read and set(terms_of(other.reply.question)).issuperset(terms)
    is_possible = original.form is Form.BELIEF or other.source is Source.ASSISTANT  # only the assistant repeats a tool
    return other.form is Form.EPISODE and other.speech.voice is Voice.OWN and can_read and is_possible


def _other_sources(work: Work, root: str) -> tuple[View, Mask]:
    """Mark the other beliefs, and all that was said before a message."""
    view, message = work.tx.view(), work.tx.memories[root]
    own = [part.seq - view.base for part in work.with_parts(message)]
    said, position = message.said[0].timestamp(), min(own)
    others = view["belief"] | (view["first_at"] < said)
    others[:position] |= view["first_at"][:position] == said
    others &= view["alive"]
    others[own] = False
    return view, others


def _known_only_from(work: Work, text: str, sources: tuple[View, Mask]) -> frozenset[str]:
    """Return the rare terms of a text that no other source has."""
    view, others = sources
    holders = {term: (found := view.holders(term))[others[found]] + view.base for term in echoes.rare_terms(text)}
    # A reply that holds a term only in its question had it from the assistant.
    return frozenset(
        term
        for term, seqs in holders.items()
        if len(seqs) <= _FEW and not any(term in terms_of(each.text) for each in work.tx.memories.at(seqs).values())
    )
