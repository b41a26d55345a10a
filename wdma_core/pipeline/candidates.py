"""Gather all that the gate must know about what search found, and about what replaced or disputes it."""

from collections.abc import Collection

from wdma_core.feedback import calibration
from wdma_core.influence import timeframe
from wdma_core.influence.candidate import Candidate
from wdma_core.influence.grounding import grounding
from wdma_core.influence.search import Limits
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.memory import Piece, Record
from wdma_core.records.query import Found, Query, Warmth
from wdma_core.records.scope import Scope
from wdma_core.retention import warmth
from wdma_core.revision import history

_HOPS = 4
_MOST_LINKED = 40
_SUCCESSORS = 2
_JUST_BELOW = 0.99
_PREDECESSOR = 0.5


def candidates_for(
    work: Work, query: Query, limits: Limits, proposed: list[Found], outdated: Collection[str] = ()
) -> list[Candidate]:
    """Return a candidate for each piece of each record. `outdated` names the pieces that a chat must be told of."""
    found: dict[str, Found] = {}
    for each in proposed:
        _merge(found, each)
    if work.policy.gate.enabled and query.as_of is None:
        _add_latest(work, query, limits, found)
    pieces = _follow_links(work, query, limits, found)
    records = [each.record for each in found.values()]
    fallen = {id for id, group in pieces.items() if not any(piece.status.holds or asked for piece, asked in group)}
    heats = warmth.heats(work, records, fallen, query.as_of)
    confidences = calibration.confidences(work, records)
    sources = resolve.pieces_of(work, work.visible({id for r in records for id in r.sources}).values(), query.as_of)
    scope, policy = work.scope, work.policy
    # Age is no reason to keep out what happened, when that is what is asked.
    cold_below = (
        0
        if query.in_past_tense or query.about_past or query.periods or query.asks_back
        else policy.retention.cold_below
    )
    candidates = []
    for id, (record, relevance, strong, reserved, doubt, is_match) in found.items():
        critical = record.retention.pinned or (policy.retention.critical and record.retention.critical is not None)
        cold = heats[id] < cold_below
        candidates += [
            Candidate(
                record=record,
                piece=piece,
                relevance=relevance * timeframe.fit(piece, record, query),
                confidence=confidences[id],
                trust=policy.trust.of(record.source, record.origin),
                strong=strong,
                reserved=reserved,
                warmth=Warmth(heats[id], cold, critical),
                grounding=grounding(record, sources),
                consented=work.has_consent(record.session, record.category),
                asked_for=asked_for,
                is_old_answer=record.speech.is_turn and not query.asks_back,
                retracts=piece.id in outdated,
                replaces=bool(record.revision.replaced),
                foreign=0 if scope.reads_everything else _foreign(record, scope),
                doubt=doubt,
                is_match=is_match,
            )
            for piece, asked_for in pieces[id]
        ]
    return candidates


def _foreign(record: Record, scope: Scope) -> int:
    return sum(
        None not in pair and pair[0] != pair[1]
        for pair in ((record.agent, scope.agent), (record.project, scope.project))
    )


def is_within(record: Record, query: Query, limits: Limits) -> bool:
    """Tell whether a record that search did not find passes the caller's filters."""
    return limits.admit(record) and (query.as_of is None or record.said[0] <= query.as_of)


def _add_latest(work: Work, query: Query, limits: Limits, found: dict[str, Found]) -> None:
    """Add the value that stands now for each old one, however many came between."""
    for id, ends in history.latest_successors(work, [each.record for each in found.values()]).items():
        for record in (end for end in ends if is_within(end, query, limits)):
            _merge(found, found[id]._replace(record=record, relevance=found[id].relevance * _JUST_BELOW))


def _follow_links(
    work: Work, query: Query, limits: Limits, found: dict[str, Found]
) -> dict[str, list[tuple[Piece, bool]]]:
    """Add successors, rivals and predecessors to `found`, and return the pieces of all."""
    pieces: dict[str, list[tuple[Piece, bool]]] = {}
    fresh, most = list(found), len(found) + _MOST_LINKED
    for hop in range(_HOPS + 1):
        pieces |= _pieces(work, query, [found[id].record for id in fresh if id not in pieces])
        offers = (
            []
            if hop == _HOPS or not work.policy.gate.enabled
            else [offer for id in fresh for offer in _links(found[id], pieces[id])]
        )
        offers.sort(key=lambda offer: -offer[1].relevance)
        unseen = list(dict.fromkeys(id for id, _ in offers if id not in found))
        room = max(0, most - len(found)) // 2  # the rest is kept for the next hop
        linked = work.visible([*(id for id, _ in offers if id in found), *unseen[:room]])
        before = {id: found.get(id) for id in linked}
        for id, offer in offers:
            if id in linked and is_within(linked[id], query, limits):
                _merge(found, offer._replace(record=linked[id]))
        if not (fresh := [id for id in linked if found.get(id) is not before[id]]):
            break
    return pieces


def _links(each: Found, pieces: list[tuple[Piece, bool]]) -> list[tuple[str, Found]]:
    if not (each.record.revision.marks or each.record.revision.replaced):
        return []
    below = each._replace(relevance=each.relevance * _JUST_BELOW)
    earlier = each._replace(relevance=each.relevance * _PREDECESSOR, reserved=False)
    offers = [(id, earlier) for id in each.record.revision.replaced]
    for piece, asked_for in pieces:
        offers += [(id, below if asked_for else each) for id in piece.successors[-_SUCCESSORS:]]
        offers += [(id, below) for id in (*piece.rivals, *piece.newer[-_SUCCESSORS:])]
    return offers


def _merge(found: dict[str, Found], new: Found) -> None:
    old = found.get(new.record.id)
    if old is None:
        found[new.record.id] = new
        return
    merged = Found(
        old.record,
        max(old.relevance, new.relevance),
        strong=old.strong or new.strong,
        reserved=old.reserved or new.reserved,
        doubt=new.doubt and old.doubt,
        is_match=all(each.is_match or each.doubt for each in (old, new)),
    )
    if merged[1:] != old[1:]:
        found[new.record.id] = merged


def _pieces(work: Work, query: Query, records: Collection[Record]) -> dict[str, list[tuple[Piece, bool]]]:
    present = resolve.pieces_of(work, records)
    if query.as_of is None:
        return {id: [(piece, timeframe.is_asked_for(piece, query)) for piece in group] for id, group in present.items()}
    then = resolve.pieces_of(work, records, query.as_of)
    return {id: timeframe.in_hindsight(then[id], present[id]) for id in present}
