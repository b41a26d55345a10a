"""What a statement says of its own time and certainty."""

from datetime import datetime, timedelta

from wdma_core.policy.revision import RevisionPolicy
from wdma_core.records.revision import RevisionState
from wdma_core.text.claims.model import Cue, Mood, Reading, Sentence, Tense
from wdma_core.text.dates import Period, mentioned_periods

_DAY = timedelta(days=1)
_MOST_NOTES = 2
_OBVIOUS = ("today", "tonight", "this ")


def first_state(text: str, reading: Reading, at: datetime, policy: RevisionPolicy) -> RevisionState:
    """Return the revision state of a belief that nothing has marked yet."""
    sentences = reading.sentences
    periods = mentioned_periods(text, at)
    hedged = [sentence for sentence in sentences if _is_hedged(sentence)]
    passing = [sentence for sentence in sentences if policy.expiry and _is_passing(sentence)]
    days = [period for period in periods if period.end - period.start == _DAY and _is_relative(text, period)]
    return RevisionState(
        reread=policy.enabled and policy.model and bool(sentences),
        hedged=2 * len(hedged) > len(sentences),
        passing=tuple((sentence.span, _lifetime(sentence, periods, at, policy)) for sentence in passing),
        days=tuple((period.span, period.start.date()) for period in days[:_MOST_NOTES]),
    )


def _is_hedged(sentence: Sentence) -> bool:
    is_said_with_doubt = any(claim.has(Cue.HEDGED) and not claim.has(Cue.DERIVED) for claim in sentence.claims)
    return is_said_with_doubt or "might" in sentence.wording[:4]


def _is_passing(sentence: Sentence) -> bool:
    claims = [claim for claim in sentence.claims if not claim.has(Cue.DERIVED)]
    return bool(claims) and all(
        claim.has(Cue.PASSING) and claim.mood is Mood.ASSERTED and claim.tense is Tense.PRESENT for claim in claims
    )


def _lifetime(sentence: Sentence, periods: list[Period], at: datetime, policy: RevisionPolicy) -> float:
    ends = [period.end for period in periods if sentence.span[0] <= period.span[0] < sentence.span[1]]
    end = max(ends, default=at)
    # A day's grace, since the speaker's midnight is not ours.
    return (end + _DAY - at if end > at else policy.passing_days * _DAY).total_seconds()


def _is_relative(text: str, period: Period) -> bool:
    words = text[period.span[0] : period.span[1]].lower()
    return not words.startswith(_OBVIOUS) and ("ago" in words or not any(map(str.isdigit, words)))
