"""Say beforehand what a deletion will take."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from wdma_core.chats.history import CHATS
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.pipeline import erase
from wdma_core.records.enums import SPOKEN
from wdma_core.records.memory import Record, span_named
from wdma_core.records.revision import Span
from wdma_core.text import echoes
from wdma_core.turns.stretches import stretches_of


def ids_for(work: Work, id: str) -> list[str]:
    """Return the ids by which `forget` takes just the words that are shown under an id, and not their whole message."""
    record, piece = resolve.piece_named(work, id)
    if record.form not in SPOKEN or not (piece.span or record.parent):
        return [id]
    own = stretches_of(record, piece) or [(*(piece.span or (0, len(record.text))), 0)]
    facts = (span for span in resolve.facts(record) if any(span[0] < end and start < span[1] for start, end, _ in own))
    return [f"{record.id}.{start}-{end}" for start, end in facts]


def reach(work: Work, ids: Sequence[str]) -> dict[str, Any]:
    """Return what forgetting some ids deletes, what goes with that, and what it had replaced."""
    named = [resolve.piece_named(work, id) for id in ids]
    gone = _gone(work, ids)
    copies, quoted = erase.repeats_of(work, gone)
    own = {id for record, _ in gone for id in (record.id, record.root)}
    doomed: dict[str, Record] = {}
    fresh = [*copies, *work.tx.memories.derived_from(own).values()]
    while fresh := [work.tx.memories[each.root] for each in fresh if each.root not in own and each.root not in doomed]:
        doomed |= {each.id: each for each in fresh}
        fresh = list(work.tx.memories.derived_from(id for each in fresh for id in (each.id, *each.parts)).values())
    messages = [each.message for each in work.tx.documents.scan(CHATS).values()]
    share = work.policy.trust.echo_share
    whole = {record.id for record, span in gone if span is None}
    replaced = work.visible(id for record, _ in gone for id in record.revision.replaced)
    return {
        "deleted": [resolve.presented(*each) for each in named],
        "along": [resolve.presented(each, resolve.whole(work, each)) for each in doomed.values()],
        "chat_messages": sum(
            echoes.without_quoted(quoted, share, *pair) != pair[1] for pair in pairwise([{}, *messages])
        ),
        "revived": [
            resolve.presented(replaced[id], piece)
            for id, pieces in resolve.pieces_of(work, replaced.values()).items()
            for piece in pieces
            if piece.successors and whole.issuperset(piece.successors) and id not in own
        ],
    }


def _gone(work: Work, ids: Sequence[str]) -> list[tuple[Record, Span | None]]:
    """Return each sentence that goes. A message that loses them all goes whole."""
    gone: list[tuple[Record, Span | None]] = []
    for root in work.visible(work.get(id).root for id in ids).values():
        parts = work.with_parts(root)
        facts = {f"{part.id}.{span[0]}-{span[1]}": (part, span) for part in parts for span in resolve.facts(part)}
        is_whole = facts.keys() <= set(ids) or any(work.get(id).root == root.id and not span_named(id) for id in ids)
        gone += [(part, None) for part in parts] if is_whole else [facts[id] for id in ids if id in facts]
    return gone
