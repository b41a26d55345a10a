"""Work out what a recall's trace must hold for its context to be written again."""

from collections.abc import Sequence
from typing import Any

from wdma_core.influence import rendering
from wdma_core.influence.builder import Built
from wdma_core.influence.candidate import Verdict
from wdma_core.kernel import safety
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.reasons import Reason
from wdma_core.turns import layout, stored
from wdma_core.turns.stretches import stretches_of

_MOST_EXCLUDED = 4


def noted(work: Work, built: Built, request: str, chat: str | None, excluded: Sequence[str]) -> dict[str, Any]:
    """Return a turn as its trace holds it, in ids, codes and numbers, and keep what those must name."""
    scope, reader = work.scope, rendering.Reader(work.scope.agent, work.zone)
    words = [_words(verdict) for verdict in (*built.shown, *built.held, *built.withheld)]
    lines = []
    for line in layout.lines_of(built):
        verdict = built.shown[line["of"]]
        if words[line["of"]] is None:
            line["quote"] = _quoted(work, verdict, built.lines[line["of"]])
        else:
            line = layout.described(line, verdict, reader)
        lines.append(line)
    turn: dict[str, Any] = {"words": words, "lines": lines, "seal": stored.key_of(work, built.text)}
    asker = stored.Asker(agent=scope.agent, project=scope.project, session=scope.session or chat)
    if asker.agent or asker.project or asker.session:
        turn["by"] = stored.key_of(work, asker.agent, asker.project, asker.session)
        stored.keep(work, stored.ASKERS, turn["by"], asker)
    if id := _holder(work, request, excluded):
        turn["request"] = id
    return turn


def _words(verdict: Verdict) -> list[list[int]] | None:
    """Return where a verdict's words stand, which for the whole text is nowhere in particular."""
    record, piece = verdict.candidate.record, verdict.candidate.piece
    if record.form not in SPOKEN or Reason.REWORDED in verdict.reasons:
        return None
    if piece.text == record.text:
        return []
    found = stretches_of(record, piece)
    return None if found is None else list(map(list, found))


def _quoted(work: Work, verdict: Verdict, line: str) -> str:
    record = verdict.candidate.record
    key = stored.key_of(work, record.id, line)
    # Otherwise it was deleted while the context was being built.
    if record.detail.get("pooled") or work.tx.memories.get(record.id):
        quote = stored.Quote(line=line, text=verdict.candidate.piece.text, agent=record.agent, project=record.project)
        stored.keep(work, stored.QUOTES, key, quote, (record.id, *record.sources))
    return key


def _holder(work: Work, request: str, excluded: Sequence[str]) -> str | None:
    """Find the request among what was left out. An adapter stores the user's message, and then recalls without it."""
    for record in work.visible(excluded[:_MOST_EXCLUDED]).values():
        said = [text.split() for text in (record.text, record.text.join(record.wrapping))]
        if record.source is Source.USER and (
            request.split() in said or safety.storable(request, work.policy).split() in said
        ):
            return record.id
    return None
