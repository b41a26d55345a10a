"""Apply a feedback event to a memory's confidence and retention."""

from datetime import timedelta

from wdma_core.audit.chain import thousandths
from wdma_core.feedback import appraisal, calibration
from wdma_core.kernel.work import Work
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.enums import Feedback, Source
from wdma_core.records.memory import Record
from wdma_core.retention import resonance, warmth

_MOST_WITNESSES = 16


def apply(work: Work, id: str, event: Feedback, *, worked: bool = False) -> None:
    """Follow the feedback table. `worked` tells that a use was in a tool call that succeeded."""
    if worked or event is not Feedback.USED:
        calibration.judge(work, id, held=event in (Feedback.USED, Feedback.CONFIRMED))
    for part in work.with_parts(work.tx.memories[id]):
        learning = part.learning.but(
            confirmations=part.learning.confirmations + (event is Feedback.CONFIRMED),
            successes=part.learning.successes + worked,
            failures=part.learning.failures + (event is Feedback.FAILED),
        )
        part = part.but(confidence=confidence_after(part.confidence, event, work.policy.learning), learning=learning)
        work.tx.memories.save(warmth.after(work, appraisal.reappraised(work, part), event))
    record = work.tx.memories[id]
    work.trace("feedback", memory=id, feedback=event, confidence=thousandths(record.confidence))
    if event in (Feedback.USED, Feedback.CONFIRMED):
        resonance.resonate(work, record)


def corroborate(work: Work, id: str, witness: Record) -> None:
    """Count a restatement as a confirmation if it is the user's, some time later, or from an origin not yet heard."""
    record = work.tx.memories[id]
    if witness.source is Source.USER and record.source is Source.USER:
        if witness.at - record.at >= timedelta(hours=work.policy.retention.spacing_hours):
            apply(work, id, Feedback.CONFIRMED)
        return
    # The agent is left out, so that one agent repeating another is no second witness.
    own, other = (work.digest(each.source, each.origin) for each in (record, witness))
    if other != own and other not in record.learning.witnesses and len(record.learning.witnesses) < _MOST_WITNESSES:
        work.tx.memories.save(record.but(learning=record.learning.but(witnesses=(*record.learning.witnesses, other))))
        apply(work, id, Feedback.CONFIRMED)


def confidence_after(confidence: float, event: Feedback, policy: LearningPolicy) -> float:
    """Return the confidence after an event. Only a confirmation raises it, and only a failure lowers it."""
    if event is Feedback.CONFIRMED:
        return confidence + (1 - confidence) * policy.confirmation_gain
    if event is Feedback.FAILED:
        return confidence * (1 - policy.failure_loss)
    return confidence
