"""List and search a user's turns and memories."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from wdma_core.audit.chain import Link
from wdma_core.influence.search import Limits
from wdma_core.inspection.paging import Page, page_of
from wdma_core.kernel import neighbours, resolve
from wdma_core.kernel.work import Work
from wdma_core.pipeline import listing
from wdma_core.records.enums import Status
from wdma_core.records.memory import Record, record_id
from wdma_core.records.results import StoredMemory
from wdma_core.records.retention import Tier
from wdma_core.records.roles import Role
from wdma_core.records.traits import Trait
from wdma_core.storage.traces import TraceRow
from wdma_core.turns import reading, stored

_MOST_INSTRUCTIONS = 500
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ID = re.compile(r"[0-9a-f]{6,16}(?:\.[\d+-]+)?")
# A trace is canonical JSON without free text, so these find its own fields, and 10,000 need not be parsed.
_RECALL = '"event":"recall"'
_BY = re.compile(r'"turn":\{"by":"(\w+)"')


def turns(work: Work, page: int, *, agent: str, session: str, trace: str, until: datetime | None) -> Page:
    """Return a page of recalls, newest first. A part of a chat's name will do, and the start of a trace's id."""
    askers = work.tx.documents.scan(stored.ASKERS).items() if agent or session else ()
    keys = {
        key for key, each in askers if agent in ("", each.agent) and _folded(session) in _folded(each.session or "")
    }

    def is_wanted(row: TraceRow) -> bool:
        if _RECALL not in row.body or not Link(row.number, row.hash).trace_id.startswith(trace):
            return False
        if (agent or session) and not ((by := _BY.search(row.body)) and by[1] in keys):
            return False
        return until is None or datetime.fromisoformat(json.loads(row.body)["at"]) <= until

    numbers = [row.number for row in work.tx.traces.oldest_first() if is_wanted(row)]
    found = page_of(reversed(numbers), page, len(numbers))
    rows = filter(None, map(work.tx.traces.get, found.rows))
    return replace(found, rows=[reading.read(work, row) for row in rows])


def agents(work: Work) -> list[str]:
    """Return the agents that have recalled anything."""
    return sorted({each.agent for each in work.tx.documents.scan(stored.ASKERS).values() if each.agent})


def memories(work: Work, search: str, status: Status | None, tier: Tier | None) -> Iterator[StoredMemory]:
    """Walk the memories that hold every word of a search, if only as part of a word, a label or an id."""
    words = _folded(search).split()
    records = listing.walk(work, Limits(), status, tier)
    if len(words) == 1 and _ID.fullmatch(words[0]) and (named := work.visible([record_id(words[0])])):
        words, records = [], iter([work.get(each.root) for each in named.values()])
    for record in records:
        if work.can_read(record) and (not words or _holds(record, record.statement(), words)):
            listed = listing.page(work, [record], Limits(), {"status": status}, limit=len(record.text) + 1, offset=0)
            yield from (each for each in listed if not (words and each.parent) or _holds(record, each.text, words))


def instructions(work: Work) -> list[dict[str, Any]]:
    """Return the standing instructions that are in force, the latest first."""
    records = neighbours.having(work, Trait.DIRECTS, _MOST_INSTRUCTIONS)
    pieces = resolve.pieces_of(work, records)
    return [
        {"memory": resolve.presented(record, piece), "is_conditional": piece.directs is Role.CONDITIONAL}
        for record in records
        for piece in pieces[record.id]
        if piece.directs in (Role.INSTRUCTION, Role.CONDITIONAL) and piece.status.holds and not piece.muted
    ]


def _holds(record: Record, said: str, words: list[str]) -> bool:
    labels = (record.origin, record.speaker, record.agent, record.session, record.category)
    metadata = json.dumps(record.metadata, ensure_ascii=False) if record.metadata else None
    text = _folded("\n".join(filter(None, (said, *labels, metadata))))
    return all(word in text or (_ID.fullmatch(word) and record.id.startswith(word)) for word in words)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
