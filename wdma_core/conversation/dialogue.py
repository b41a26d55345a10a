"""Propose what belongs with a memory in its conversation, though it shares no word with the question."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.enums import Source
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.speech import Voice

_FOLLOWED = 6
_PASSAGES, _CLARIFICATIONS = 4, 4
_BESIDE = 0.9
_LEAD_UP_RELEVANCE, _LIKELY = 0.5, 0.7
_LATEST, _LATEST_RELEVANCE = 8, 0.3


def proposals(work: Work, query: Query, found: Sequence[Found]) -> list[Found]:
    """Return the turns that complete what was found or asked and, if asked for, the assistant's answers."""
    best = sorted(found, key=lambda each: -each.relevance)
    proposed = [other for each in best[:_FOLLOWED] for other in _across_voices(work, each)]
    proposed += [reply for each in best[:_FOLLOWED] if each.relevance >= _LIKELY for reply in _replies(work, each)]
    proposed += [Found(turn, _LEAD_UP_RELEVANCE, strong=True) for turn in query.lead_up]
    if query.asks_back:
        asked = [each for each in best if each.record.source is Source.USER][:_FOLLOWED]
        proposed += [
            each._replace(record=answer, relevance=each.relevance * _BESIDE, reserved=False)
            for each in asked
            for turn in (each.record, *islice(_replies_after(work, each.record), _CLARIFICATIONS))
            for answer in neighbours.holding(work, keys.answers(turn.root), _PASSAGES, oldest_too=True)
        ]
        if not any(each.strong or each.record.speech.is_turn for each in (*found, *proposed)):
            proposed += [Found(turn, _LATEST_RELEVANCE) for turn in neighbours.holding(work, keys.TURN, _LATEST)]
    return proposed


def _replies(work: Work, found: Found) -> Iterator[Found]:
    """Yield the user's reply to what the assistant asked about a message."""
    if found.record.source is Source.USER and not (found.record.reply or found.doubt):
        for reply in islice(_replies_after(work, found.record), 1):
            yield found._replace(record=reply, relevance=found.relevance * _BESIDE, reserved=False)


def _replies_after(work: Work, record: Record) -> Iterator[Record]:
    """Yield the user's next messages, for as long as each is a reply. The real answer often comes only after those."""
    view = work.tx.view()
    while record.session and (asked := view["next"][record.seq - view.base]) >= 0 and view["next"][asked] >= 0:
        reply = work.tx.memories.at([seq := int(view["next"][asked]) + view.base]).get(seq)
        if not (reply and reply.reply and reply.session == record.session and work.can_read(reply)):
            return
        yield (record := reply)


def _across_voices(work: Work, found: Found) -> Iterator[Found]:
    """Yield a pasted text's introduction, which says who wrote it, or the text that an introduction hands over."""
    record = found.record
    if record.parent is None or record.source not in (Source.USER, Source.DOCUMENT):
        return
    ids = work.tx.memories[record.parent].parts
    position = ids.index(record.id)
    near = list(work.tx.memories.many(ids[max(0, position - 1) : position + 2]).values())
    for pair in pairwise(near):
        changes_voice = (pair[0].speech.voice is Voice.OWN) != (pair[1].speech.voice is Voice.OWN)
        if record in pair and (changes_voice or pair[0].text.endswith(":")):
            other = pair[pair[0] == record]
            yield found._replace(record=other, relevance=found.relevance * _BESIDE, reserved=False)
