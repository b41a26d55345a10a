"""What each feedback event does to confidence."""

from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.enums import Feedback


def confidence_after(confidence: float, event: Feedback, policy: LearningPolicy) -> float:
    """Only a confirmation raises it and only a failure lowers it. A correction ends the belief instead."""
    if event is Feedback.CONFIRMED:
        return confidence + (1 - confidence) * policy.confirmation_gain
    if event is Feedback.FAILED:
        return confidence * (1 - policy.failure_loss)
    return confidence
