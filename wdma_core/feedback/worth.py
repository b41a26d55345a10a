"""V, how well an experience is borne out, and U, whether a memory is worth keeping for the long term."""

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
    """Tell whether U is enough for the long term."""
    return policy.promotion and score >= policy.promote_at


def verification(
    trust: float, policy: LearningPolicy, *, witnesses: int = 0, successes: int = 0, failures: int = 0
) -> float:
    """Return V in [0, 1]. With no further evidence it is the source's trust.

    `witnesses` are independent origins that agree. `successes` and `failures` are tool calls that put it to the test.
    """
    doubt = (1 - trust) * (1 - policy.corroboration_weight) ** (witnesses + successes)
    supported = 1 - doubt if witnesses + successes else trust
    return supported * (1 - policy.refutation_weight) ** failures


def is_verified(score: float, policy: LearningPolicy) -> bool:
    """Tell whether V is enough to learn from."""
    return not policy.verification or score >= policy.verified_at
