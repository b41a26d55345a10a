"""Say beforehand what a deletion will take."""

from collections.abc import Sequence
from typing import Any

from wdma_core.chats.history import CHATS
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.pipeline import erase
from wdma_core.records.enums import SPOKEN
from wdma_core.records.memory import Record
from wdma_core.turns.stretches import stretches_of


def ids_for(work: Work, id: str) -> list[str]:
    """Return the ids by which `forget` takes just the words that are shown under an id, and not their whole message."""
    record, piece = resolve.piece_named(work, id)
    if record.form not in SPOKEN or not (piece.span or record.parent):
        return [id]
    own = stretches_of(record, piece) or [(*(piece.span or (0, len(record.text))), 0)]
    facts = (span for span in resolve.facts(record) if any(span[0] < end and start < span[1] for start, end, _ in own))
    return [f"{record.id}.{start}-{end}" for start, end in facts]


def reach(work: Work, ids: Sequence[str], plan: erase.Plan) -> dict[str, Any]:
    """Return what the plan for forgetting some ids deletes, what goes with that, and what it had replaced."""
    memories = work.tx.memories
    whole = {part.id: part for record in work.visible(plan.whole).values() for part in work.with_parts(record)}
    own = {*whole, *(id for cut in plan.cuts for id in (cut.record.id, cut.record.root))}
    doomed: dict[str, Record] = {}
    fresh = [*memories.many(plan.copies).values(), *memories.derived_from(own).values()]
    while fresh := [memories[each.root] for each in fresh if each.root not in own and each.root not in doomed]:
        doomed |= {each.id: each for each in fresh}
        fresh = list(memories.derived_from(id for each in fresh for id in (each.id, *each.parts)).values())
    replaced = work.visible(id for record in whole.values() for id in record.revision.replaced if id not in own)
    return {
        "deleted": [resolve.presented(*resolve.piece_named(work, id)) for id in ids],
        "along": [resolve.presented(each, resolve.whole(work, each)) for each in doomed.values()],
        "chat_messages": sum(edit.collection is CHATS for edit in plan.edits),
        "revived": [
            resolve.presented(replaced[id], piece)
            for id, pieces in resolve.pieces_of(work, replaced.values()).items()
            for piece in pieces
            if piece.successors and whole.keys() >= set(piece.successors)
        ],
    }
