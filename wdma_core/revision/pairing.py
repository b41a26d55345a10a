"""Find the stored statements that a new one may outdate, or be outdated by."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wdma_core.influence import search
from wdma_core.kernel import neighbours, resolve, standing
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Work
from wdma_core.models import judge
from wdma_core.records.base import Vectors
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.roles import CHATTER, DIRECTING, Role
from wdma_core.records.traits import Trait
from wdma_core.revision.statements import Statement, statements_of
from wdma_core.storage.view import Mask, View

_OFFERED, _FEW = 16, 4
_KEYWORD_WEIGHT = 0.25
CROWD = 24
"""The number of beliefs above which a pair needs more evidence to be worth the judge's time."""
_ADJACENT = 0.15
_PLAIN_COSINE = 0.1  # about what the learned affinity adds to that of a true pair
_NEAR_THE_BEST = 0.8
_STRAIGHT_AFTER_SECONDS = 3600
_LEAD_UP = 400  # characters


class Side(NamedTuple):
    """A statement, and the record that holds it."""

    record: Record
    statement: Statement

    @property
    def is_whole(self) -> bool:
        """Whether the statement is all of its record."""
        return self.record.sentence(self.statement.span).strip() == self.record.text.strip()

    @property
    def is_alone(self) -> bool:
        """Whether its record states nothing else."""
        others = [each for each in self.record.sentences if each.span != self.statement.span]
        asks = self.statement.context.endswith("?")  # as in "Window seats? I hate them."
        return self.is_whole or (len(others) == 1 and asks) or (bool(others) and all(s.role in CHATTER for s in others))

    @property
    def role(self) -> Role:
        """What the statement holds."""
        return self.record.role_at(self.statement.span)


class Pair(NamedTuple):
    """Two statements, of which the second was said after the first."""

    old: Side
    new: Side
    is_adjacent: bool = False
    """Whether the second answers the first, and so may mean it without naming it."""
    affinity: float = 0.0
    """How likely their vectors and words make it that they are of one matter, on about the scale of a cosine."""

    @property
    def texts(self) -> tuple[str, str]:
        """What the models read."""
        return self.old.statement.text, self.new.statement.text

    @property
    def is_english(self) -> bool:
        """Whether both are in English."""
        return self.old.statement.is_english and self.new.statement.is_english

    @property
    def is_of_instructions(self) -> bool:
        """Whether both tell the assistant how to behave. These are few, and the judge reads them unscreened."""
        return self.old.role in DIRECTING and self.new.role in DIRECTING


class Offer(NamedTuple):
    """A stored record that search offers as a partner for a statement."""

    sides: list[Side]
    is_earlier: bool
    score: float
    bonus: float
    """The part of the score that keywords gave."""
    is_adjacent: bool = False


def sides_of(work: Work, record: Record) -> list[Side]:
    """Return a record's statements. The first of a passage may lean on the end of the passage before."""
    message = work.tx.memories[record.parent].text if record.parent else ""
    start = max(0, message.find(record.text))
    before = message[max(0, start - _LEAD_UP) : start]
    return [Side(record, each) for each in statements_of(record, before, in_any_language=True)]


def vector_of(runtime: Runtime, side: Side, of_record: Vectors) -> Vectors:
    """Return a statement's own vector. Another embedder may charge for each call, so there the record's will do."""
    reader = runtime.reader if runtime.has_default_vectors and not side.is_whole else None
    return reader.sentence_vector(side.statement.text) if reader else of_record


def offers(work: Work, side: Side, vector: Vectors, left_out: Collection[int]) -> list[Offer]:
    """Return the beliefs said before a statement, and those said after it, that score best as its partners."""
    record, found = side.record, dict[tuple[int, bool], tuple[float, float]]()
    view = work.tx.view()
    eligible = _eligible(work, view, side, left_out)
    for is_earlier in (True, False):
        said = view["first_at"] <= record.at.timestamp() if is_earlier else view["at"] >= record.said[0].timestamp()
        if (among := eligible & said).any():
            score, bonus = _scores(work, view, side, _probe(work.runtime, vector, is_earlier), among)
            directing = np.flatnonzero(among & view.having(Trait.DIRECTS)) if side.role in DIRECTING else ()
            for position in (*_best(view, score, among), *map(int, directing[-_OFFERED:])):
                found[position + view.base, is_earlier] = float(score[position]), float(bonus[position])
    records = work.tx.memories.at(seq for seq, _ in found)
    met = {seq: other for seq, other in records.items() if _may_meet(record, other)}
    then = resolve.pieces_of(work, met.values(), record.at)
    offered = [
        Offer(_unreplaced(work, other, then[other.id] if is_earlier else []), is_earlier, *scores)
        for (seq, is_earlier), scores in found.items()
        if (other := met.get(seq))
    ]
    answered, (probe, shift) = _answered(work, record), _probe(work.runtime, vector, is_earlier=True)
    scores = neighbours.cosines(work, answered, probe)
    return offered + [
        Offer(sides_of(work, each), True, scores[each.id] + shift + _ADJACENT, _ADJACENT, is_adjacent=True)
        for each in answered
    ]


def belief_count(work: Work) -> int:
    """Count the beliefs that tell something, and that a new statement could therefore outdate."""
    view = work.tx.view()
    beliefs = view.readable(work.scope) & view["belief"] & view["searchable"]
    return int(np.count_nonzero(beliefs & ~view.having(Trait.CHATTER)))


def pairs_from(runtime: Runtime, side: Side, vector: Vectors, offered: Sequence[Offer]) -> list[Pair]:
    """Pair a statement with each that is offered, and score the pairs. It embeds, so call it outside a transaction."""
    scored: dict[tuple[str, int, bool], Pair] = {}
    reader, is_native = runtime.reader, runtime.has_default_vectors
    if reader and offered and not is_native:
        vector = reader.sentence_vector(side.statement.text)
    directions = {offer.is_earlier for offer in offered if reader}
    probes = {is_earlier: judge.probe(vector, for_earlier=is_earlier) for is_earlier in directions}
    for sides, is_earlier, score, bonus, is_adjacent in offered:
        for other in sides:
            pair = Pair(other, side, is_adjacent) if is_earlier else Pair(side, other)
            if standing.is_said_after(pair.new.record, pair.old.record) and _is_comparable(pair):
                own = score
                if reader and (not other.is_whole if is_native else pair.is_english):
                    probe, shift = probes[is_earlier]
                    own = float(reader.sentence_vector(other.statement.text) @ probe) + shift + bonus
                scored[other.record.id, other.statement.span[0], is_earlier] = pair._replace(affinity=own)
    return list(scored.values())


def _probe(runtime: Runtime, vector: Vectors, is_earlier: bool) -> tuple[Vectors, float]:
    if runtime.has_default_vectors:
        return judge.probe(vector, for_earlier=is_earlier)
    baseline = runtime.identity.baseline
    return vector / np.float32(1 - baseline), _PLAIN_COSINE - baseline / (1 - baseline)


def _eligible(work: Work, view: View, side: Side, left_out: Collection[int]) -> Mask:
    eligible: Mask = view.readable(work.scope) & view["belief"] & view["searchable"] & ~view.among(left_out)
    if side.statement.is_personal:
        eligible &= view["speaker"] == view.speakers.get(side.record.speaker, -1)
    return eligible


def _scores(work: Work, view: View, side: Side, probe: tuple[Vectors, float], among: Mask) -> tuple[Vectors, Vectors]:
    length = float(np.linalg.norm(probe[0])) or 1.0
    cosine, keywords = search.likeness(work, view, probe[0] / length, sorted(side.statement.terms), among)
    bonus = np.float32(_KEYWORD_WEIGHT) * keywords.coverage
    return cosine * np.float32(length) + np.float32(probe[1]) + bonus, bonus


def _best(view: View, score: Vectors, among: Mask) -> Iterator[int]:
    """Yield the best of each group, so that neither a flood of documents nor of old values can hide the rest."""
    live, own = among & ~view.having(Trait.SUPERSEDED), view["from_user"]
    for group, places in ((live & own, _OFFERED), (live & ~own, _FEW), (among & ~live, _FEW)):
        yield from neighbours.best(score * group, places).tolist()
        # Of many values of one thing, the latest is the one that counts, and it may score a little less.
        alike = group & (score > _NEAR_THE_BEST * score.max(initial=0, where=group))
        yield from sorted(np.flatnonzero(alike)[::-1].tolist(), key=view["at"].__getitem__, reverse=True)[:1]


def _unreplaced(work: Work, record: Record, pieces: Sequence[Piece]) -> list[Side]:
    """Return the statements of a record, but for those that some pieces show to be superseded."""
    gone = [piece.span for piece in pieces if piece.status is Status.SUPERSEDED]
    return [] if None in gone else [side for side in sides_of(work, record) if side.statement.span not in gone]


def _answered(work: Work, record: Record) -> list[Record]:
    """Return what a user's message may be correcting: their last one, or what it objected to."""
    if record.source is not Source.USER or record.reply:
        return []
    last = neighbours.just_before(work, record, _STRAIGHT_AFTER_SECONDS)
    said = [last] if last and (last.speaker, last.session) == (record.speaker, record.session) else []
    return [each for each in (*said, *work.visible(record.revision.objects_to).values()) if _may_meet(record, each)]


def _may_meet(record: Record, other: Record) -> bool:
    """Tell whether two records are compared at all. Between two that the caller keyed, the keys decide."""
    is_keyed = other.revision.keyed and record.revision.keyed
    return other.form is Form.BELIEF and other.root != record.root and not (other.hold or is_keyed)


def _is_comparable(pair: Pair) -> bool:
    """Tell whether a pair could be of one matter: not two numbered things, nor two people's own affairs."""
    old, new = pair.old.statement, pair.new.statement
    # Only the user can lift an instruction, and not by what they ask for just this once.
    if pair.old.role in DIRECTING and (pair.new.record.source is not Source.USER or pair.new.role in CHATTER):
        return False
    if (
        old.numbered
        and new.numbered
        and old.numbered[0] == new.numbered[0]
        and old.numbered[1] not in new.words.split()
    ):
        return old.numbered == new.numbered
    if pair.old.record.speaker == pair.new.record.speaker:
        return True
    is_own = old.is_personal or new.is_personal or pair.old.record.reply or pair.new.record.reply
    return not (is_own or old.terms.isdisjoint(new.terms))
