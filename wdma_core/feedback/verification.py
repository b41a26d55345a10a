"""V: how well an experience is borne out."""

from wdma_core.policy.learning import LearningPolicy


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
    """Whether V is enough to learn from."""
    return not policy.verification or score >= policy.verified_at
