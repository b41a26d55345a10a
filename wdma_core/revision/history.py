"""Follow a belief through all that replaced or disputes it."""

from typing import Any

from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.results import StoredMemory
from wdma_core.records.revision import Effect

_LONGEST_HISTORY = 500


def history(work: Work, id: str) -> list[StoredMemory]:
    """Return every statement that replaced, disputed or was replaced by this one, oldest first."""
    record = work.get(id)
    found = {part.id: part for part in work.with_parts(record) if not part.parts}
    spans: dict[str, set[Any]] = {}
    fresh = list(found.values())
    while fresh and len(found) < _LONGEST_HISTORY:
        linked = set()
        for each in fresh:
            marks = [
                m for m in each.revision.marks if m.effect in (Effect.SUPERSEDED, Effect.DISPUTED) and not m.undone
            ]
            spans[each.id] = {mark.span for mark in marks}
            linked |= {*each.revision.replaced, *(mark.by for mark in marks if mark.by)}
        fresh = list(work.visible(linked - found.keys()).values())
        found |= {each.id: each for each in fresh}
    pieces = resolve.pieces_of(work, found.values())
    listed = [
        resolve.presented(each, piece)
        for each in sorted(found.values(), key=lambda each: (each.at, each.arrival))
        for piece in [p for p in pieces[each.id] if p.span in spans.get(each.id, ())] or pieces[each.id][:1]
    ]
    return listed if len(found) > len(record.parts) else [resolve.presented(record, resolve.whole(work, record))]
