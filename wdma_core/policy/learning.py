"""How experience becomes jolts, credit, lessons, playbooks and calibrated confidence."""

import math
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from wdma_core.policy.section import Section, Share


class LearningPolicy(Section):
    """The switches and numbers of feedback and learning."""

    jolts: bool = True
    """Expand only what is salient. When off, every experience counts as a jolt."""
    error_weight: Share = 0.8
    """The salience of a complete surprise."""
    novelty_weight: Share = 0.7
    """The salience of something unlike anything stored."""
    consequence_weight: Share = 0.7
    """The salience of something of the highest consequence."""
    familiar_cosine: Share = 0.7
    """A text this close to a stored one has no novelty."""
    foreign_cosine: Share = 0.25
    """A text this far from every stored one has full novelty."""
    jolt_threshold: Share = 0.35
    """The salience that jolts an agent with no earlier jolts."""
    jolt_habituation: float = Field(0.15, ge=0)
    """How fast the threshold rises with the logarithm of earlier jolts."""
    jolt_threshold_cap: Share = 0.65
    """The highest threshold. Below `novelty_weight`, a new domain always jolts."""

    plasticity: bool = True
    """Expand jolts less deeply with age. When off, every jolt is expanded in full."""
    plasticity_half_life: PositiveFloat = 2000
    """The number of experiences after which plasticity has halved."""
    plasticity_revival: float = Field(0.8, ge=0)
    """The plasticity regained when every recent experience was a jolt."""
    plasticity_floor: Share = 0.1
    """The lowest plasticity."""
    jolt_window: PositiveInt = 20
    """About how many experiences count as recent."""
    repair_plasticity: Share = 0.25
    """The plasticity from which a jolt also yields D3, the steps to recovery."""
    counterfactual_plasticity: Share = 0.5
    """The plasticity from which a jolt also yields D2, a counterfactual."""

    verification: bool = True
    """Ask for verification before D1-D3 and lessons. When off, everything counts as verified."""
    verified_at: Share = 0.6
    """The verification that D1-D3 and lessons need."""
    corroboration_weight: Share = 0.4
    """The share of remaining doubt that one independent witness or one successful call removes."""
    refutation_weight: Share = 0.4
    """The share of verification that one failed call removes."""

    promotion: bool = True
    """Promote by utility. When off, nothing is promoted."""
    promote_at: Share = 0.5
    """The utility from which a memory is kept for the long term."""
    utility_relevance: Share = 0.3
    """The weight of relevance in utility. The four weights add up to 1."""
    utility_novelty: Share = 0.15
    """The weight of novelty in utility."""
    utility_correction: Share = 0.2
    """The weight of correction value in utility."""
    utility_verification: Share = 0.35
    """The weight of verification in utility."""
    utility_age: Share = 0.2
    """The most utility that age can take away."""
    utility_age_days: PositiveFloat = 90
    """The age at which half of `utility_age` is taken away."""

    credit: bool = True
    """Turn tool outcomes and answers into `used` and `failed` feedback."""
    reactions: bool = True
    """Let the user's next message confirm or correct the memories behind an answer."""
    confirmation_gain: Share = 0.3
    """The share of remaining doubt that a confirmation removes from confidence."""
    failure_loss: Share = 0.4
    """The share of confidence that a failure removes."""

    expansions: bool = True
    """Keep D0-D5 training records."""
    lessons: bool = True
    """Learn lessons from recoveries, and offer them for similar tasks."""
    lesson_confidence: Share = 0.7
    """The confidence of a lesson learned from one recovery."""
    retire_below: Share = 0.3
    """A lesson whose confidence falls below this is retired."""
    lessons_shown: PositiveInt = 4
    """The most lessons offered for one task."""
    task_match: Share = 0.28
    """The cosine from which a request is taken for a task that a tool or playbook served."""
    task_margin: Share = 0.1
    """How far behind the best-matching tool another tool may be and still bring its lessons."""
    sure_task_match: Share = 0.5
    """The cosine from which a tool brings its lessons however well others match, since a task may need several."""
    task_examples: PositiveInt = 12
    """The most requests remembered per tool and per playbook."""
    task_idle_minutes: PositiveFloat = 60
    """A pause this long ends a task."""
    task_steps: PositiveInt = 40
    """The most steps of a task kept while it runs."""

    playbooks: bool = True
    """Keep tool sequences that worked, and offer them for similar tasks."""
    playbook_successes: PositiveInt = 2
    """The successes a playbook needs before it is offered. One is enough when the caller reported it."""
    playbook_rate: Share = 0.6
    """A playbook that succeeds less often than this is demoted."""

    pooled_projects: tuple[str, ...] = ()
    """The projects whose tool lessons cross users, without any literal value."""
    pool_users: int = Field(3, ge=3)
    """How many users must have learned the very same lesson before it crosses."""

    calibration: bool = True
    """Adjust confidence by how memories of the same source, origin and domain turned out."""
    calibration_prior: PositiveFloat = 8
    """How many outcomes weigh as much as the uncalibrated confidence."""
    calibration_outcomes: PositiveInt = 5
    """How many different memories must have an outcome before their group is adjusted."""
    calibration_user_floor: Share = 0.7
    """Calibration takes the user's own words no lower than this: people report errors, rarely successes."""

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        total = self.utility_relevance + self.utility_novelty + self.utility_correction + self.utility_verification
        if not math.isclose(total, 1):
            raise ValueError(f"utility_relevance, _novelty, _correction and _verification add up to {total:g}, not 1")
        if self.foreign_cosine >= self.familiar_cosine:
            raise ValueError("foreign_cosine must be below familiar_cosine")
        return self
