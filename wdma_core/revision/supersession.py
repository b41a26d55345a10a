"""From how two statements relate to what the later does to the earlier."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from wdma_core.conversation.statements import asked_for, reading_of
from wdma_core.feedback.worth import utility
from wdma_core.policy import Policy
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect, Mark, Span
from wdma_core.records.speech import Reply
from wdma_core.revision.rules.judge import Finding, compare
from wdma_core.revision.rules.model import Relation
from wdma_core.text.claims.model import Cue, Mood, Reading, Tense
from wdma_core.text.claims.parser import within
from wdma_core.text.dates import mentioned_periods
from wdma_core.text.lexicon.entries import keys_of
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

STATED = "stated"
"""The relation of a mark that the caller asked for."""

_CORRECTION_VALUE = {
    Relation.CORRECTION: 1.0,
    Relation.CHANGE: 0.8,
    Relation.ENDING: 0.8,
    Relation.CONFLICT: 0.4,
    Relation.OTHER_FIGURE: 0.4,
}
_MARKS_PER_SENTENCE = 6
_FEWEST_ASKED = 3  # terms. Fewer are shared by chance.
_LONG_BEFORE = timedelta(days=3 * 365)


def marks_on(old: Record, new: Record, policy: Policy, messages: Mapping[str | None, str]) -> list[Mark]:
    """Return what `new` does to `old` when it is said after it. `messages` has the text of their parents, by id."""
    before, after = (within(reading_of(r), r.text, messages.get(r.parent)) for r in (old, new))
    findings = _other_answer(old, new) or compare(before, after, same_speaker=old.speaker == new.speaker)
    value = old.reply if old.reply and old.reply.agrees is None and old.speaker == new.speaker else None
    if value and not any(finding.relation in _CORRECTION_VALUE for finding in findings):
        findings = _asked_thing_changed(old, value, new, after) or _answered_anew(old, value, new, after) or findings
    return marks_from(findings, old, new, policy)


def marks_from(findings: Iterable[Finding], old: Record, new: Record, policy: Policy) -> list[Mark]:
    """Turn findings about two records into marks on the earlier."""
    marks = []
    for finding in findings:
        if finding.relation in _CORRECTION_VALUE:
            effect = _effect(old, new, finding, policy)
        elif finding.relation is Relation.PARALLEL:
            effect = Effect.OUTRANKED
        elif policy.revision.restatements:
            effect = Effect.RESTATED
        else:
            continue
        spans = {"span": _part(old, finding.old), "by_span": _part(new, finding.new)}
        marks.append(Mark(effect=effect, relation=finding.relation, by=new.id, **spans))
    return marks


def stated_mark(old: Record, new: Record, policy: Policy, span: Span | None = None) -> Mark:
    """Return the mark for a replacement that the caller named. Trust still counts."""
    replaces = is_trusted_enough(old, new, policy)
    return Mark(effect=Effect.SUPERSEDED if replaces else Effect.DISPUTED, relation=STATED, by=new.id, span=span)


def mirrored(mark: Mark, marked: Record) -> Mark:
    """Return a mark as the other side would hold it."""
    return Mark(effect=mark.effect, relation=mark.relation, span=mark.by_span, by=marked.id, by_span=mark.span)


def supersedes(old: Record, new: Record, overlap: float, correction: float, policy: Policy) -> bool:
    """Apply the four conditions. V is trust and U leaves novelty out, so that no repetition entrenches a belief."""
    age = abs(new.at - old.at) / timedelta(days=1)
    worth_new = utility(policy.learning, relevance=overlap, verification=_trust(new, policy), correction=correction)
    worth_old = utility(policy.learning, relevance=overlap, verification=_trust(old, policy), age_days=age)
    return (
        overlap >= policy.revision.least_overlap
        and correction >= policy.revision.least_correction
        and is_trusted_enough(old, new, policy)
        and worth_new > worth_old
    )


def is_trusted_enough(old: Record, new: Record, policy: Policy) -> bool:
    """Tell whether the source of `new` may displace that of `old`."""
    return _trust(new, policy) >= _trust(old, policy) - policy.revision.trust_tolerance


def with_marks(record: Record, added: Sequence[Mark]) -> Record:
    """Add the marks that are new. Of many alike on one sentence, the latest few are kept."""
    marks = list(record.revision.marks)
    for mark in added:
        same = [known for known in marks if (known.by, known.span) == (mark.by, mark.span)]
        settles = mark.learned and any(not known.undone for known in same)
        is_known = any(not settles if known.undone else known.effect is mark.effect for known in same)
        if is_known and mark.relation != STATED:
            continue
        marks = [known for known in marks if known not in same or mark.relation != STATED]
        alike = [known for known in marks if (known.span, known.effect) == (mark.span, mark.effect)]
        if len(alike) >= _MARKS_PER_SENTENCE:
            marks.remove(alike[1])  # the first tells when it stopped being true
        marks.append(mark)
    return record.but(revision=record.revision.but(marks=tuple(marks)))


def _other_answer(old: Record, new: Record) -> list[Finding]:
    """Find that a later reply gives the other of yes and no, or says no to that very answer."""
    first, second = old.reply, new.reply
    if not (first and second and first.claim and second.claim and old.speaker == new.speaker):
        return []
    asked, asked_again, answer = (
        set(terms_of(text)) for text in (first.question, second.question, old.text[: first.end])
    )
    is_opposite = {first.agrees, second.agrees} == {True, False} and asked == asked_again
    is_denied = (first.agrees, second.agrees) == (None, False) and set() < answer <= asked_again
    is_ended = (is_opposite or is_denied) and not asked.isdisjoint(asked_again)
    return [Finding((0, first.end), (0, second.end), Relation.CHANGE, is_sure=True)] * is_ended


def _asked_thing_changed(old: Record, reply: Reply, new: Record, reading: Reading) -> list[Finding]:
    """Find that what was asked for has changed, as "I changed pharmacy" ends a reply to "Which one?"."""
    thing = keys_of(asked_for(reply.question))
    if not thing or _repeats(new, old.text[: reply.end], thing):
        return []
    return [
        Finding((0, reply.end), sentence.span, Relation.CHANGE, is_sure=True, is_hedged=claim.has(Cue.HEDGED))
        for sentence in reading.sentences
        for claim in sentence.claims
        if claim.verb in ("change", "switch") and claim.mood is Mood.ASSERTED and not claim.denies
        if claim.tense in (Tense.PAST, Tense.PERFECT)
        for changed in (claim.phrases[:1] if claim.is_mine else [claim.subject] * (claim.subject.determiner == "my"))
        if changed.words == thing
    ][:1]


def _answered_anew(old: Record, reply: Reply, new: Record, reading: Reading) -> list[Finding]:
    """Find a sentence that has every word of a question, says "now" and leaves the old reply out."""
    asked = set(terms_of(reply.question[slice(*sentence_spans(reply.question)[-1])]))
    if len(asked) < _FEWEST_ASKED or _repeats(new, old.text[: reply.end], asked):
        return []
    return [
        Finding((0, reply.end), sentence.span, Relation.CHANGE, is_sure=False)
        for sentence in reading.sentences
        if asked < set(terms_of(new.sentence(sentence.span)))
        if any(claim.is_state and claim.has(Cue.NOW | Cue.CHANGED) for claim in sentence.claims)
    ][:1]


def _repeats(record: Record, answer: str, asked: Iterable[str]) -> bool:
    """Tell whether a record has a word of an answer, other than its question's."""
    return not set(terms_of(answer)).difference(asked).isdisjoint(terms_of(record.text))


def _effect(old: Record, new: Record, finding: Finding, policy: Policy) -> Effect:
    overlap = 1.0 if finding.is_sure and not _tells_of_long_before(old, new, finding) else 0.5
    correction = _CORRECTION_VALUE[finding.relation] * (0.5 if finding.is_hedged else 1)
    return Effect.SUPERSEDED if supersedes(old, new, overlap, correction, policy) else Effect.DISPUTED


def _tells_of_long_before(old: Record, new: Record, finding: Finding) -> bool:
    """Tell whether a change is dated years before the old statement was made, and so may be mere history."""
    periods = mentioned_periods(new.sentence(finding.new), new.said[0])
    is_long_before = bool(periods) and max(period.end for period in periods) < old.said[0] - _LONG_BEFORE
    return is_long_before and not mentioned_periods(old.sentence(finding.old), old.said[0])


def _trust(record: Record, policy: Policy) -> float:
    return policy.trust.of(record.source, record.origin)


def _part(record: Record, span: Span | None) -> Span | None:
    """Return a span, or None for the whole if it leaves out nothing but space."""
    return None if span is None or record.text[span[0] : span[1]] == record.text.strip() else span
