"""Read traces back, check their chains, and keep their number bounded."""

from collections.abc import Callable, Mapping

from wdma_core.audit import chain, explanation
from wdma_core.errors import InvalidInputError, NotFoundError
from wdma_core.kernel import resolve, standing
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Work
from wdma_core.records.audit import Fault, Trace, Verification
from wdma_core.records.memory import record_id, span_named
from wdma_core.storage.traces import TraceRow
from wdma_core.storage.transaction import Transaction

Reader = Callable[[Work, TraceRow], Trace]

_LONGEST_NUMBER = 18


def find(work: Work, trace_id: object) -> TraceRow | None:
    """Return a trace of this owner, if it is still kept."""
    number = str(trace_id).partition("-")[0]
    is_number = number.isascii() and number.isdigit() and len(number) <= _LONGEST_NUMBER
    row = work.tx.traces.get(int(number)) if is_number else None
    return row if row and chain.Link(row.number, row.hash).trace_id == trace_id else None


def readable(work: Work, row: TraceRow) -> Trace:
    """Put a stored trace into words, with the present text of what it names."""
    ids = explanation.mentioned_ids(row.body)
    records = work.visible(set(map(record_id, ids)))
    texts = {piece.id: piece.text for group in resolve.pieces_of(work, records.values()).values() for piece in group}
    for id in (id for id in ids if record_id(id) in records):
        if (span := span_named(id)) and (words := records[record_id(id)].sentence(span).strip()):
            texts[id] = words
    texts |= {id: standing.kept_text(record) for id, record in records.items()}
    return explanation.read_trace(chain.Link(row.number, row.hash), row.body, texts)


def explain(work: Work, trace_id: object, read: Reader = readable) -> Trace:
    """Return one trace."""
    if (row := find(work, trace_id)) is None:
        raise NotFoundError(f"There is no trace {trace_id!r:.60} for this {work.scope.owner.kind}.")
    return read(work, row)


def page(work: Work, limit: int, offset: int, read: Reader = readable) -> list[Trace]:
    """Return some traces, newest first."""
    return [read(work, row) for row in work.tx.traces.newest(limit, offset)]


def verify(runtime: Runtime, witnessed: Mapping[str, str]) -> Verification:
    """Walk every chain, and check that it passes through the head that was exported for it."""
    known = {digest: _link(head) for digest, head in witnessed.items()}
    owners = runtime.ledger.owners()
    faults = [Fault(owner=digest, trace=1, problem="was removed") for digest in known.keys() - owners.keys()]
    heads, total = {}, 0
    for digest, owner in owners.items():
        with runtime.ledger.reading(digest) as tx:
            state = tx.owner.state
            anchor, head = chain.Link(state.pruned, state.anchor), chain.Link(state.traces, state.head)
            fault = chain.first_fault(tx.traces.oldest_first(), digest, anchor, head, known.get(digest))
        if fault:
            faults.append(Fault(owner=owner.name if owner else digest, trace=fault[0], problem=fault[1]))
        heads[digest] = f"{head.number}:{head.hash}"
        total += head.number - anchor.number
    return Verification(ok=not faults, traces=total, faults=faults, heads=heads)


def prune_traces(tx: Transaction, kept: int) -> int:
    """Drop all but the newest traces, and return how many went. The last one dropped anchors the chain."""
    state = tx.owner.state
    last = state.traces - kept
    if last <= state.pruned or (row := tx.traces.get(last)) is None:
        return 0
    tx.traces.drop_through(last)
    dropped, state.pruned, state.anchor = last - state.pruned, last, row.hash
    return dropped


def _link(head: object) -> chain.Link:
    number, colon, digest = str(head).partition(":")
    if not (colon and number.isascii() and number.isdigit()):
        raise InvalidInputError("heads= must be the `.heads` of an earlier verify().")
    return chain.Link(int(number), digest)
