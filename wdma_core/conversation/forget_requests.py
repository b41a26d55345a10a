"""Keep out of prompts what a user asked to have forgotten, until the application deletes it or lets it back in."""

from collections import defaultdict
from collections.abc import Iterable

from wdma_core.chats import shown
from wdma_core.conversation import topics
from wdma_core.conversation.topics import Fact
from wdma_core.errors import NotFoundError
from wdma_core.kernel import neighbours, resolve
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.records import keys
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.memory import Record
from wdma_core.records.reasons import Reason
from wdma_core.records.results import ForgetRequest
from wdma_core.records.speech import Muting, Wish
from wdma_core.records.traits import Trait
from wdma_core.retention import consolidation

_MOST_LISTED = 1000


def grant_pending(access: Access) -> None:
    """Mute what the stored requests cover. A recall does this first, in case their writer died in between."""
    with reading(access) as work:
        pending = work.state.wishes
        requests = work.tx.memories.many(pending)
    for id in pending:
        request = requests.get(id)
        facts = _covered(access, request, request.wish) if request and request.wish else []
        write(access, _mute, id, facts)


def waiting(work: Work) -> list[ForgetRequest]:
    """Return the requests that have not been settled, newest first."""
    roots = work.visible(record.root for record in neighbours.holding(work, keys.WISH, _MOST_LISTED))
    muted = _muted(work) if roots else {}
    return [
        ForgetRequest(
            id=id,
            text=resolve.whole(work, record).text,
            at=record.at,
            memories=[resolve.presented(r, resolve.sentence(work, r, span)) for r, span in muted.get(id, ())],
        )
        for id, record in sorted(roots.items(), key=lambda each: (each[1].at, each[1].arrival), reverse=True)
        if record.wish
    ]


def named(work: Work, id: str) -> ForgetRequest:
    """Return one waiting request."""
    if request := next((each for each in waiting(work) if each.id == id), None):
        return request
    raise NotFoundError(f"There is no request {id!r:.60} to forget anything. It may have been settled already.")


def close(work: Work, id: str) -> int:
    """End a request, and return how many sentences it lets back in. It and its answer stay muted, as untrue."""
    muted = _muted(work).get(id, [])
    answers = {record.id for record in neighbours.holding(work, keys.answers(id), _MOST_LISTED)}
    own = {fact.record.id for fact in muted if fact.record.root == id or fact.record.id in answers}
    for record in {fact.record.id: fact.record for fact in muted}.values():
        kept = (each for each in record.speech.muted if each.request != id or record.id in own)
        remaining = tuple(each.but(request=None) if each.request == id else each for each in kept)
        work.tx.memories.save(record.but(speech=record.speech.but(muted=remaining)))
    if request := work.tx.memories.get(id):
        work.tx.memories.save(request.but(wish=None))
    work.trace("settle_request", memory=id)
    return sum(fact.record.id not in own for fact in muted)


def _covered(access: Access, request: Record, wish: Wish) -> list[Fact]:
    """Return the facts that a request covers: earlier ones that its writer can read, in a group only their own."""
    access = access._replace(scope=access.scope._replace(agent=request.agent, project=request.project))

    def is_eligible(record: Record) -> bool:
        is_earlier = record.root == request.id or (record.at, record.arrival) <= (request.at, request.arrival)
        is_theirs = record.source is not Source.USER or record.speaker in (None, request.speaker) or not request.speaker
        return is_earlier and is_theirs and access.scope.can_read(record.agent, record.project)

    with reading(access) as work:
        previous = work.visible([wish.after] if wish.previous and wish.after else []).values()
        whole = [part for record in previous for part in work.with_parts(record)]
        answers = [each for r in previous for each in neighbours.holding(work, keys.answers(r.id), _MOST_LISTED)]
        whole += work.tx.memories.newest_first(forms=SPOKEN) if wish.everything else answers
    found = (fact for topic in wish.topics for fact in topics.about(access, topic, is_eligible))
    return [*topics.facts_in(filter(is_eligible, whole)), *found]


def _mute(work: Work, request: str, facts: Iterable[Fact]) -> None:
    if request not in work.state.wishes:  # another process was quicker
        return
    work.state.wishes = tuple(other for other in work.state.wishes if other != request)
    ids = []
    for seen, span in facts:
        record, muting = work.tx.memories.get(seen.id), Muting(reason=Reason.FORGET_ASKED, span=span, request=request)
        if record and record.sentence(span) == seen.sentence(span) and muting not in record.speech.muted:
            work.tx.memories.save(record.but(speech=record.speech.but(muted=(*record.speech.muted, muting))))
            consolidation.note_fallen(work, [record])
            ids.append(record.id)
    shown.withdraw(work, ids)
    work.trace("forget_request", memory=request, memories=list(dict.fromkeys(ids)))


def _muted(work: Work) -> dict[str, list[Fact]]:
    """Return the facts that each request keeps out, oldest first."""
    found = defaultdict(list)
    for record in reversed(list(filter(work.can_read, work.tx.memories.newest_first(trait=Trait.REVOKED)))):
        for span in resolve.facts(record):
            covering = (m for m in record.speech.muted if m.span is None or m.span[0] <= span[0] < m.span[1])
            for request in {each.request for each in covering if each.request}:
                found[request].append(Fact(record, span))
    return found
