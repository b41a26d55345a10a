"""Read traces back with the request, the context and the words of each recall, as far as the store still has them."""

import json
from collections.abc import Mapping
from typing import Any

from wdma_core.audit import chain, explanation
from wdma_core.kernel import traces
from wdma_core.kernel.work import Work
from wdma_core.records.audit import Trace
from wdma_core.records.enums import Decision, Source
from wdma_core.records.memory import Record, record_id
from wdma_core.storage.traces import TraceRow
from wdma_core.turns import layout, stored
from wdma_core.turns.stretches import ERASED, words_at

_NEARBY = 12  # traces, on each side of a recall
_ANOTHERS = "[another agent's]"


def read(work: Work, row: TraceRow) -> Trace:
    """Put a stored trace into words."""
    fields = json.loads(row.body)
    if "turn" not in fields:
        return traces.readable(work, row)
    turn, decisions = fields["turn"], fields["decisions"]
    records = work.tx.memories.many(record_id(id) for id, *_ in decisions)
    quotes = work.tx.documents.many(stored.QUOTES, (line["quote"] for line in turn["lines"] if "quote" in line))
    texts = [
        _text(work, records.get(record_id(id)), words) for (id, *_), words in zip(decisions, turn["words"], strict=True)
    ]
    written = []
    for line in turn["lines"]:
        id, decision, *_ = decisions[line["of"]]
        record, text = records.get(record_id(id)), texts[line["of"]]
        holder = quotes.get(line["quote"]) if "quote" in line else record
        if holder is None or not work.scope.can_read(holder.agent, holder.project):
            texts[line["of"]] = None
            written.append(f"{_ANOTHERS if holder else ERASED}\n")
        elif isinstance(holder, stored.Quote):
            texts[line["of"]] = holder.text
            written.append(holder.line)
        else:
            written.append(layout.rewritten(line, Decision(decision), holder, text or ""))
    context, asker = layout.page(turn["lines"], written), _asker(work, turn.get("by"))
    told = explanation.Told(
        context=context,
        is_exact=not context or stored.key_of(work, context) == turn["seal"],
        request=_request(work, fields),
        agent=asker.agent,
        session=asker.session,
        texts=texts,
    )
    return explanation.read_trace(chain.Link(row.number, row.hash), row.body, {}, told)


def _asker(work: Work, key: str | None) -> stored.Asker:
    """Return who made a recall, if that was kept and this handle may know."""
    asker = work.tx.documents.get(stored.ASKERS, key) if key else None
    return asker if asker and work.scope.can_read(asker.agent, asker.project) else stored.Asker()


def _text(work: Work, record: Record | None, words: list[list[int]] | None) -> str | None:
    if record is None or not work.can_read(record):
        return None
    return _whole(record) if not words else words_at(record, words)


def _whole(record: Record) -> str:
    return words_at(record, [(0, len(record.text), 0)])


def _request(work: Work, fields: Mapping[str, Any]) -> str | None:
    """A recall keeps no copy of its request, but a message that was stored around then may have its digest."""
    if id := fields["turn"].get("request"):
        record = work.tx.memories.get(id)
        return ERASED if record is None else _whole(record) if work.can_read(record) else None
    if fields["query"] == work.digest(""):
        return ""
    rows = work.tx.traces.newest(2 * _NEARBY + 1, max(0, work.state.traces - fields["number"] - _NEARBY))
    ids = [json.loads(row.body)["memory"] for row in rows if '"event":"remember"' in row.body]
    for record in work.visible(each.root for each in work.visible(ids).values()).values():
        said = record.text.join(record.wrapping)
        if record.source is Source.USER and fields["query"] in (work.digest(record.text), work.digest(said)):
            return record.text
    return None
