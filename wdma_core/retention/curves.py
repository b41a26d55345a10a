"""The three decay curves. Each gives the heat left of `start`, between 0 and 1."""

import math

from wdma_core.policy.retention import RetentionPolicy


def buffer_curve(start: float, interaction_hours: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Decay exponentially in hours of interaction: at the policy's rate for a half-life of one day."""
    return start * math.exp(-policy.buffer_rate * interaction_hours / half_life_days)


def promoted_curve(start: float, days: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Decay by a power law, with time scaled so that half is left after one half-life."""
    exponent = policy.promoted_exponent
    scaled = days / half_life_days * (math.pow(2, 1 / exponent) - 1)
    return start * math.pow(1 + scaled, -exponent)


def skill_curve(start: float, days: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Settle toward the skill floor, halving the distance to it each half-life."""
    above = max(0.0, start - policy.skill_floor)
    return policy.skill_floor + above * math.pow(0.5, days / half_life_days)
