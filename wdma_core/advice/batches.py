"""Gather what one call to the LLM is about: some new sentences, what led up to them, and what they may outdate."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from wdma_core.advice import support
from wdma_core.advice.said import Said, clauses_in, sentences_in, still_standing
from wdma_core.advice.waiting import UNREAD, Unread
from wdma_core.influence import search
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.models import judge
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect, Span
from wdma_core.records.speech import Voice
from wdma_core.records.traits import Trait
from wdma_core.revision.marking import UNSURE, UnsurePair
from wdma_core.revision.supersession import is_trusted_enough
from wdma_core.text.terms import terms_of

_LOOKED_AT = 64
_MOST_MESSAGES, _MOST_NEW, _MOST_DISPUTES, _MOST_EARLIER = 12, 24, 8, 40
_PARTNERS = 16
_KEYWORD_WEIGHT = 0.25
_TURNS_BACK, _SENTENCES_BACK = 2, 3
_STRAIGHT_AFTER_SECONDS = 3600


class Dispute(NamedTuple):
    """Two statements between which the local judge could not decide."""

    old: Said
    new: Said
    pair: UnsurePair


class Batch(NamedTuple):
    """What waited, and what of it the LLM is shown."""

    unread: dict[str, Unread]
    unsure: dict[str, UnsurePair]
    revising: list[Said]
    """The new sentences that may outdate others."""
    lead_ups: list[tuple[Said, list[Said]]]
    """The new sentences of which facts are wanted, each with those in which its pronouns may be explained."""
    earlier: list[Said]
    disputes: list[Dispute]

    @property
    def shown(self) -> list[Said]:
        """All of its sentences, in the order in which they were said. The first has the number 1."""
        new = [*self.revising, *(said for said, _ in self.lead_ups)]
        others = [*self.earlier, *(each for _, lead_up in self.lead_ups for each in lead_up)]
        found = {each.key: each for each in (*new, *others, *(side for d in self.disputes for side in d[:2]))}
        return sorted(found.values(), key=lambda each: (each.record.at, each.record.arrival, each.span))

    @property
    def asks_anything(self) -> bool:
        """Whether an answer could change anything."""
        may_pair = bool(self.revising) and len({each.record.root for each in (*self.revising, *self.earlier)}) > 1
        return may_pair or bool(self.lead_ups or self.disputes)


def next_batch(work: Work, due_by: datetime) -> Batch | None:
    """Return the batch that has waited longest.

    It is of one author and holds no belief that is trusted less, so that no document can sway a verdict on a user's.
    """
    documents, memories = work.tx.documents, work.tx.memories
    unread, unsure = documents.due(UNREAD, due_by, _LOOKED_AT), documents.due(UNSURE, due_by, _LOOKED_AT)
    authors = {key: _author(memories[unread[key].memory]) for key in sorted(unread)}
    authors |= {key: _authors(work, pair) for key, pair in unsure.items()}
    if not authors or work.state.wishes:  # what a user has just asked to have forgotten is not muted yet
        return None
    first = next(iter(authors.values()))
    keys = [key for key, author in authors.items() if author == first]
    new = _new_sentences(work, {key: unread[key] for key in keys if key in unread})
    unsure = {key: unsure[key] for key in [key for key in keys if key in unsure][:_MOST_DISPUTES]}
    revising = [said for key, own in new.items() if unread[key].for_changes for said in own]
    telling = [said for key, own in new.items() if unread[key].for_facts for said in own if support.may_reword(said)]
    return Batch(
        unread={key: unread[key] for key in new},
        unsure=unsure,
        revising=revising,
        lead_ups=[(said, _lead_up(work, said)) for said in telling],
        earlier=_earlier(work, revising),
        disputes=[dispute for pair in unsure.values() if (dispute := open_dispute(work, pair))],
    )


def open_dispute(work: Work, pair: UnsurePair) -> Dispute | None:
    """Return a pair with its words, if it is still in dispute."""
    old, new = work.tx.memories.get(pair.marked), work.tx.memories.get(pair.mark.by or "")
    if old is None or new is None:
        return None
    marks = {(each.by, each.span, each.effect) for each in old.revision.marks if not each.undone}
    sides = [_said(old, pair.mark.span), _said(new, pair.mark.by_span)]
    is_open = (new.id, pair.mark.span, Effect.DISPUTED) in marks and still_standing(work, sides) == sides
    return Dispute(sides[0], sides[1], pair) if is_open else None


def _said(record: Record, span: Span | None) -> Said:
    return Said(record, span or (0, len(record.text)))


def _author(record: Record) -> tuple[object, ...]:
    return record.source, record.origin, record.speaker, record.agent, record.project


def _authors(work: Work, pair: UnsurePair) -> tuple[object, ...]:
    old, new = work.tx.memories[pair.marked], work.tx.memories[pair.mark.by or ""]
    return _author(new) if is_trusted_enough(new, old, work.policy) else (*_author(new), *_author(old))


def _new_sentences(work: Work, unread: dict[str, Unread]) -> dict[str, list[Said]]:
    """Return the standing sentences of as many messages as one call takes."""
    found: dict[str, list[Said]] = {}
    for key, each in unread.items():
        if sum(map(bool, found.values())) >= _MOST_MESSAGES or sum(map(len, found.values())) >= _MOST_NEW:
            break
        found[key] = still_standing(work, sentences_in(work.tx.memories[each.memory]))
    return found


def _earlier(work: Work, new: Sequence[Said]) -> list[Said]:
    """Return what some sentences may outdate, or be outdated by. Their messages take turns to name their likeliest."""
    records = {said.record.id: said.record for said in new}.values()
    found: dict[str, list[Said]] = {record.id: [] for record in records}
    for other in chain.from_iterable(zip_longest(*(_partners(work, record, records) for record in records))):
        if other and other.id not in found and sum(map(len, found.values())) < _MOST_EARLIER:
            found[other.id] = still_standing(work, [each for each in clauses_in(other) if not each.text.endswith("?")])
    return list(chain.from_iterable(found.values()))


def _partners(work: Work, record: Record, left_out: Collection[Record]) -> list[Record]:
    """Return the beliefs that are likeliest to be of one matter with a record, however little they resemble it."""
    view, vector = work.tx.view(), work.tx.memories.entries([record.seq])[record.seq].vector
    scope = work.scope._replace(agent=record.agent, project=record.project)
    among = view.readable(scope) & view["belief"] & view["searchable"] & ~view.having(Trait.CHATTER)
    among &= view["speaker"] == view.speakers.get(record.speaker, -1)
    among[[each.seq - view.base for each in left_out]] = False
    if vector is None or not among.any():
        return []
    probe = judge.probe(vector, for_earlier=True)[0] if work.runtime.has_default_vectors else vector
    length = np.linalg.norm(probe) or np.float32(1)
    cosine, keywords = search.likeness(work, view, probe / length, terms_of(record.statement()), among)
    score = np.exp(cosine * length + _KEYWORD_WEIGHT * keywords.coverage) * among
    # Old values must not crowd out what still stands.
    ended = view.having(Trait.SUPERSEDED)
    best = [*neighbours.best(score * ~ended, _PARTNERS), *neighbours.best(score * ended, _PARTNERS // 4)]
    others = work.tx.memories.at(position + view.base for position in best).values()
    return [other for other in others if is_trusted_enough(record, other, work.policy)]


def _lead_up(work: Work, said: Said) -> list[Said]:
    """Return the last few sentences before one, in its own message and in each of the turns before, nearest first."""
    if not support.pronouns_in(said.text):
        return []
    groups = [[each for each in sentences_in(said.record) if each.span < said.span]]
    groups += [sentences_in(turn) for turn in _turns_before(work, said.record) if _may_lend(turn, said.record)]
    return still_standing(work, [each for group in groups for each in group[::-1][:_SENTENCES_BACK]])


def _turns_before(work: Work, record: Record) -> Iterator[Record]:
    view = work.tx.view()
    if record.session is None:
        yield from filter(None, [neighbours.just_before(work, record, _STRAIGHT_AFTER_SECONDS)])
        return
    position = record.seq - view.base
    for _ in range(_TURNS_BACK):
        if (position := int(view["previous"][position])) < 0 or not view["alive"][position]:
            return  # a pronoun may mean what was deleted
        yield from work.tx.memories.at([position + view.base]).values()


def _may_lend(turn: Record, record: Record) -> bool:
    """Tell whether a turn is a person's or the assistant's own, and reaches all whom a record does."""
    is_own = turn.source in (Source.USER, Source.ASSISTANT) and turn.speech.voice is Voice.OWN and not turn.sources
    is_shared = turn.agent is None or (turn.agent, turn.project) == (record.agent, record.project)
    return is_own and is_shared and turn.form in SPOKEN and turn.session == record.session
