"""U: whether a memory is worth keeping for the long term."""

from wdma_core.policy.learning import LearningPolicy


def utility(
    policy: LearningPolicy,
    *,
    relevance: float,
    verification: float,
    novelty: float = 0.0,
    correction: float = 0.0,
    age_days: float = 0.0,
) -> float:
    """Return U = αR + βN + γC + δV − λA, for terms in [0, 1].

    A rises with age towards 1, so of two otherwise equal memories the newer always has more utility.
    """
    age = max(0.0, age_days)
    return (
        policy.utility_relevance * relevance
        + policy.utility_novelty * novelty
        + policy.utility_correction * correction
        + policy.utility_verification * verification
        - policy.utility_age * age / (age + policy.utility_age_days)
    )


def is_promoted(score: float, policy: LearningPolicy) -> bool:
    """Whether U is enough for the long term."""
    return policy.promotion and score >= policy.promote_at
