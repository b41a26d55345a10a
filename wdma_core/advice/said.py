"""The sentences that the LLM may be shown, and whether they still stand."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from wdma_core.conversation.acts import reads_as_english
from wdma_core.conversation.statements import own_words
from wdma_core.kernel import resolve, standing
from wdma_core.kernel.work import Work
from wdma_core.records.memory import Record
from wdma_core.records.revision import Span
from wdma_core.records.roles import Role
from wdma_core.text.filler import is_filler
from wdma_core.text.sentences import sentence_spans

_LONGEST = 400  # characters


class Said(NamedTuple):
    """A sentence or a clause of a record."""

    record: Record
    span: Span

    @property
    def key(self) -> tuple[str, Span]:
        """Tells it from any other."""
        return self.record.id, self.span

    @property
    def text(self) -> str:
        """Its words, after any question that they answer."""
        return " ".join(self.record.statement(self.span).split())

    @property
    def role(self) -> Role:
        """What it holds."""
        return self.record.role_at(self.span)

    def is_within(self, other: "Said") -> bool:
        """Tell whether it is all or a part of another."""
        return self.record.id == other.record.id and other.span[0] <= self.span[0] and self.span[1] <= other.span[1]


def judge_can_read(text: str) -> bool:
    """Tell whether the local judge's opinion of a text is worth anything."""
    return reads_as_english(text)


def sentences_in(record: Record) -> list[Said]:
    """Return the sentences of a record that may state something. A reply is one."""
    start = record.reply.end if record.reply else 0
    spans = [(0, start)] * bool(start) + [(start + a, start + b) for a, b in sentence_spans(record.text[start:])]
    return _stating(record, spans)


def clauses_in(record: Record) -> list[Said]:
    """Return the same, with a sentence of several facts cut into those, of which each can end alone."""
    return _stating(record, resolve.facts(record))


def still_standing(work: Work, some: Collection[Said]) -> list[Said]:
    """Keep the sentences that hold, may be used, and have the words that they had when they were read."""
    now = work.visible(each.record.id for each in some)
    usable = [record for record in now.values() if work.has_consent(record.session, record.category)]
    pieces = resolve.pieces_of(work, usable)

    def stands(said: Said) -> bool:
        held = standing.touching(pieces.get(said.record.id, ()), said.span)
        is_unchanged = bool(held) and now[said.record.id].statement() == said.record.statement()
        return is_unchanged and all(piece.status.holds and not piece.muted for piece in held)

    return list(filter(stands, some))


def _stating(record: Record, spans: Iterable[Span]) -> list[Said]:
    own = own_words(record)
    return [
        said
        for said in (Said(record, span) for span in spans if own[slice(*span)].strip())
        if said.role is not Role.PLEASANTRY and len(said.text) <= _LONGEST
        if not (said.text.startswith(("```", "~~~")) or is_filler(said.text))
    ]
