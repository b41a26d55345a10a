"""Have the trained model look for the changes that the rules missed. It is too slow for a write, so upkeep asks."""

from collections import Counter
from typing import NamedTuple

from wdma_core.audit.chain import thousandths
from wdma_core.conversation.statements import reading_of
from wdma_core.conversation.voices import without_quotations
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Access, Work, reading, writing
from wdma_core.models import outdating
from wdma_core.policy import Policy
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect, Mark, Span
from wdma_core.revision import marking, supersession
from wdma_core.revision.rules.judge import Finding, says_one_thing
from wdma_core.revision.rules.likeness import SIGNALS
from wdma_core.revision.rules.model import Relation, Said
from wdma_core.revision.rules.values import other_value
from wdma_core.text.claims.model import Claim, Cue, Mood, Sentence, Tense

_AT_ONCE = 8
_NEAREST = 6
WEAKER = {Effect.SUPERSEDED: Effect.DISPUTED, Effect.DISPUTED: None}
"""What becomes of a mark of the rules that the model doubts."""
_SHORT = 25  # words


class Question(NamedTuple):
    """Whether a sentence of one record no longer holds after a sentence of a later one."""

    old: Record
    new: Record
    first: Sentence
    second: Sentence
    ruled: Mark | None = None
    """What the rules made of it, if anything."""

    @property
    def texts(self) -> tuple[str, str]:
        """The earlier sentence and the later."""
        return _stated(self.old, self.first.span), _stated(self.new, self.second.span)


def reread_next(access: Access, *, at_once: bool) -> Counter[str]:
    """Reread a few new statements, once their owner has paused unless `at_once`. Return what was done."""
    with reading(access) as work:
        state = work.state
        if state.reread_due is None or (state.reread_due > work.now and not at_once):
            return Counter()
        seen = state.reread
        records = work.tx.memories.after(max(seen, state.next_seq - work.policy.revision.model_backlog) - 1, _AT_ONCE)
        end = records[-1].seq + 1 if records else state.next_seq
        questions = [question for record in records for question in _questions_about(work, record)]
    chances = [outdating.chance(*question.texts) for question in questions]
    with writing(access) as work:
        if work.state.reread != seen:
            return Counter()  # another worker, or an erasure, came first
        work.state.reread = end
        if end >= work.state.next_seq:
            work.state.reread_due = None
        answers = zip(questions, chances, strict=True)
        return Counter(reread=len(records), revised=sum(_apply(work, *answer) for answer in answers))


def questions(old: Record, new: Record, *, is_near: bool) -> list[Question]:
    """Ask about each change that the rules found or, if they saw no link between near records, the likeliest."""
    if (old.speaker, old.source, old.origin) != (new.speaker, new.source, new.origin):
        return []  # the model knows only one person's words
    before, after = reading_of(old), reading_of(new)
    pairs = [Question(old, new, first, second) for first in before.sentences for second in after.sentences]
    # The model sees one sentence of each. Of a long message the rules saw more, and are not overruled.
    are_short = max(before.length, after.length) <= _SHORT
    if ruled := [mark for mark in old.revision.marks if mark.by == new.id]:
        return [p._replace(ruled=mark) for mark in ruled for p in pairs if are_short and _is_open_about(mark, p)]

    def shared(pair: Question) -> int:
        return sum(before.rarity.get(word, 1) for word in pair.first.topics & pair.second.topics)

    # Taken out of a long message, a sentence that names nothing of the other may be about anything.
    pairs = [p for p in pairs if is_near and (are_short or shared(p)) and _may_outdate(p.first, p.second)]
    return sorted(pairs, key=shared, reverse=True)[:1]


def marks(asked: Question, chance: float, policy: Policy) -> list[Mark]:
    """Return the model's own mark, if any, given its chance that the later sentence outdates the earlier."""
    if asked.ruled or chance < policy.revision.model_disputes:
        return []
    is_sure = chance >= policy.revision.model_supersedes and says_one_thing(asked.first) and _tells_news(asked.second)
    is_hedged = any(claim.has(Cue.HEDGED) for claim in asked.second.claims)
    relation = Relation.CHANGE if is_sure else Relation.CONFLICT
    finding = Finding(asked.first.span, asked.second.span, relation, is_sure, is_hedged)
    return [mark.but(learned=True) for mark in supersession.marks_from([finding], asked.old, asked.new, policy)]


def _questions_about(work: Work, record: Record) -> list[Question]:
    """Return what to ask of a record and the earlier arrivals that its writer could see."""
    if not record.revision.reread or record.hold:
        return []
    vector = work.tx.memories.entries([record.seq])[record.seq].vector
    if vector is None:
        return []
    policy = work.policy.revision
    work = Work(work.access._replace(scope=work.scope._replace(agent=record.agent, project=record.project)), work.tx)
    nearest = neighbours.nearest_recent(work, record, vector, _NEAREST)
    others = [other for other in marking.candidates(work, record, nearest, widely=True) if other.seq < record.seq]
    cosines = neighbours.cosines(work, others, vector)
    near = sorted((id for id in cosines if cosines[id] >= policy.model_cosine), key=cosines.__getitem__, reverse=True)
    return [
        question
        for other in others
        for old, new in marking.in_either_order(record, other)
        for question in questions(old, new, is_near=other.id in near[: policy.model_candidates])
    ]


def _apply(work: Work, question: Question, chance: float) -> bool:
    """Act on an answer, unless either side went or was settled while the model was asked."""
    old, new, ruled = work.tx.memories.get(question.old.id), work.tx.memories.get(question.new.id), question.ruled
    if old is None or new is None:
        return False
    if ruled and ruled in old.revision.marks and chance < work.policy.revision.model_doubts:
        effect = WEAKER[ruled.effect]
        marking.undo(work, old.id, ruled, leaving=effect)
    elif changes := marking.add_marks(work, old.id, marks(question, chance, work.policy)):
        effect = changes[0][1].effect
    else:
        return False
    work.trace("reread", memory=old.id, by=new.id, effect=effect or "none", chance=thousandths(chance))
    return True


def _stated(record: Record, span: Span) -> str:
    reply = record.reply_at(span)
    return reply.claim if reply and reply.claim else without_quotations(record.statement(span))


def _has_claim(sentence: Sentence, unless: Cue) -> bool:
    return any(claim.verb and claim.mood is not Mood.UNREAL and not claim.has(unless) for claim in sentence.claims)


def _tells_news(sentence: Sentence) -> bool:
    """Tell whether a sentence signals a change. A bare other value may be a second one, or a slip."""
    cues = SIGNALS | Cue.ENDED | Cue.NEGATED | Cue.FORMER | Cue.INSTEAD
    return any(claim.has(cues) or claim.tense in (Tense.PAST, Tense.PERFECT) for claim in sentence.claims)


def _is_open_about(mark: Mark, pair: Question) -> bool:
    """Tell whether a mark on this pair may be doubted. What the caller stated or undid may not."""
    is_open = mark.effect in WEAKER and not mark.undone and mark.relation != supersession.STATED
    is_about = _is_span_of(mark.span, pair.first, pair.old) and _is_span_of(mark.by_span, pair.second, pair.new)
    return is_open and is_about and not _is_beyond_the_model(pair)


def _is_beyond_the_model(pair: Question) -> bool:
    """Tell whether the rules know better: how many homes one has, or what "No, Munich" corrects."""
    later = pair.second.claims
    if not any(claim.verb for claim in later) or any(claim.has(Cue.CORRECTS) for claim in later):
        return True
    old, new = reading_of(pair.old), reading_of(pair.new)
    return any(
        other_value(Said(before, pair.first, old), Said(after, pair.second, new))
        for before in pair.first.claims
        for after in later
    )


def _is_span_of(span: Span | None, sentence: Sentence, record: Record) -> bool:
    return record.sentence(span).strip() == record.sentence(sentence.span)


def _may_outdate(first: Sentence, second: Sentence) -> bool:
    if not (_has_claim(first, unless=Cue.FORMER | Cue.PASSING) and _has_claim(second, unless=Cue.PASSING)):
        return False
    # The model is weak at telling names and ids apart, so the same said of two named things is not asked about.
    before, after = first.claims[0], second.claims[0]
    names = _naming(before), _naming(after)
    return first.wording != second.wording and not (before.verb == after.verb and all(names) and names[0] != names[1])


def _naming(claim: Claim) -> frozenset[str]:
    return claim.subject.names.union(*(amount.parts for amount in claim.subject.amounts))
