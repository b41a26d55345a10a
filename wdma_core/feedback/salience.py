"""Δ, θ and P: how striking an experience is, whether it jolts, and how deeply it is expanded."""

import math
import re
from enum import IntEnum
from typing import NamedTuple

from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.learning import Development

_CONSTRAINT = re.compile(
    r"(?i)\b(?:always|never|must|mustn't|do not|don't ever|deadline|allergic|allergy|important|critical|urgent"
    r"|make sure|from now on|remember (?:that|to)|no later than|at most|under no circumstances)\b"
)


class Depth(IntEnum):
    """How far an experience is expanded. Each depth includes those before it."""

    BUFFERED = 0
    PAIR = 1
    REPAIR = 2
    COUNTERFACTUAL = 3


class Appraisal(NamedTuple):
    """What an experience amounts to for this agent, now."""

    salience: float
    surprise: float
    """Δ − θ."""
    depth: Depth


def salience(error: float, novelty: float, consequence: float, policy: LearningPolicy) -> float:
    """Return Δ in [0, 1]. Any one signal can carry it, and each adds to the others."""
    return 1 - (
        (1 - policy.error_weight * error)
        * (1 - policy.novelty_weight * novelty)
        * (1 - policy.consequence_weight * consequence)
    )


def threshold(jolts: int, policy: LearningPolicy) -> float:
    """Return θ = θ₀(1 + β·log(1 + N)), capped."""
    return min(policy.jolt_threshold_cap, policy.jolt_threshold * (1 + policy.jolt_habituation * math.log1p(jolts)))


def plasticity(development: Development, policy: LearningPolicy) -> float:
    """Return P = e^(−αt) + β·recent jolt density, clamped. Age t is counted in experiences, not in idle time."""
    if not policy.plasticity:
        return 1.0
    youth = math.exp(-math.log(2) * development.experiences / policy.plasticity_half_life)
    return min(1.0, max(policy.plasticity_floor, youth + policy.plasticity_revival * development.jolt_density))


def appraise(delta: float, development: Development, policy: LearningPolicy) -> Appraisal:
    """Decide whether salience Δ jolts this agent, and how deeply."""
    surprise = delta - threshold(development.jolts, policy)
    if policy.jolts and surprise < 0:
        return Appraisal(delta, surprise, Depth.BUFFERED)
    reach = plasticity(development, policy)
    deeper = (reach >= policy.repair_plasticity) + (reach >= policy.counterfactual_plasticity)
    return Appraisal(delta, surprise, Depth(Depth.PAIR + deeper))


def developed(development: Development, appraisal: Appraisal, policy: LearningPolicy) -> Development:
    """Return the agent's development after one more experience."""
    jolted = appraisal.depth > Depth.BUFFERED
    return Development(
        experiences=development.experiences + 1,
        jolts=development.jolts + jolted,
        jolt_density=development.jolt_density + (jolted - development.jolt_density) / policy.jolt_window,
    )


def novelty(nearest_cosine: float | None, policy: LearningPolicy) -> float:
    """Return how far a text is from the nearest stored one, from 0 to 1."""
    if nearest_cosine is None:
        return 1.0
    distance = (policy.familiar_cosine - nearest_cosine) / (policy.familiar_cosine - policy.foreign_cosine)
    return min(1.0, max(0.0, distance))


def tool_surprise(successes: int, failures: int) -> float:
    """Return the prediction error of a failure: the chance, from the tool's record, that the call would work."""
    return (successes + 1) / (successes + failures + 2)


def states_constraint(text: str) -> bool:
    """Tell whether a statement lays down something that it would be costly to miss."""
    return _CONSTRAINT.search(text) is not None
