"""Settings for decay, tiers, consolidation, resonance, triggers and anticipation."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from wdma_core.policy.section import Section, Share

Factor = Annotated[float, Field(ge=1)]


class RetentionPolicy(Section):
    """How long memories stay warm, and what is made of them over time."""

    decay: bool = True
    """Whether memories cool. When off, every heat is 1."""
    episodic_half_life_days: PositiveFloat = 1
    """The half-life of an event."""
    semantic_half_life_days: PositiveFloat = 30
    """The half-life of a fact."""
    preference_half_life_days: PositiveFloat = 90
    """The half-life of a preference."""
    procedural_half_life_days: PositiveFloat = 180
    """The half-life of a procedure."""
    volatile_factor: PositiveFloat = 0.5
    """What the volatile class does to a half-life."""
    persistent_factor: PositiveFloat = 2
    """What the persistent class does to a half-life."""
    buffer_rate: PositiveFloat = 0.4
    """λ of the buffer curve, per hour of interaction, for a half-life of one day."""
    idle_minutes: PositiveFloat = 10
    """The most that one pause between messages adds to interaction time."""
    promoted_exponent: Annotated[float, Field(ge=0.01, le=1)] = 0.3
    """α of the promoted curve. A smaller one gives a longer tail."""
    skill_floor: Share = 0.7
    """The heat that a skill settles at."""
    floor: Share = 0.01
    """No heat falls below this."""
    cold_below: Share = 0.35
    """A memory cooler than this is cold."""
    archive_below: Share = 0.1
    """A memory cooler than this is archived."""
    use_boost: Share = 0.6
    """The share of its lost heat that a use gives back. A confirmation gives back all."""
    spacing_hours: NonNegativeFloat = 12
    """Uses or confirmations closer together than this count once toward stability and graduation."""
    stability_gain: Factor = 1.5
    """What one spaced use multiplies stability by."""
    max_stability: Factor = 8
    """The cap on stability."""
    skill_confirmations: PositiveInt = 3
    """Spaced confirmations that turn a promoted memory into a skill."""

    critical: bool = True
    """Whether safety conditions, constraints, commitments and corrections are recognised and kept warm."""
    critical_floor: Share = 0.6
    """The least heat of a critical memory."""
    critical_score: Share = 0.55
    """The classifier's score at which a statement is critical."""
    bearing_score: Share = 0.22
    """The classifier's score at which a critical statement bears on a situation."""
    situation_score: Share = 0.26
    """The classifier's score at which a request is in a situation."""
    max_critical: PositiveInt = 6
    """The most critical memories put forward for one request."""

    resonance: bool = True
    """Whether using a memory warms its neighbours."""
    resonance_depth: PositiveInt = 2
    """How many hops warmth travels."""
    resonance_spread: Share = 0.5
    """The share of a used memory's heat that spreads."""
    resonance_damping: Share = 0.5
    """The share that survives each hop."""
    resonance_limit: PositiveInt = 16
    """The most memories that one use warms."""

    sensory_seconds: PositiveFloat = 5
    """How long what was just said stays in the sensory tier."""
    working_minutes: PositiveFloat = 30
    """How long a memory that was said or used stays in focus."""
    working_size: Annotated[int, Field(ge=1, le=7)] = 7
    """The most memories in focus."""
    short_term_days: Annotated[float, Field(ge=1, le=7)] = 7
    """The age at which compaction moves a memory out of the short-term tier."""

    summaries: bool = True
    """Whether compaction summarises episodes."""
    summary_ratio: Annotated[float, Field(ge=5, le=10)] = 5
    """A summary is at least this many times smaller than its sources, in characters."""
    summary_min_sources: PositiveInt = 4
    """The fewest memories worth a summary."""
    summary_max_sources: PositiveInt = 40
    """The most memories behind one summary."""
    rules: bool = True
    """Whether what recurs is distilled into long-term rules."""
    rule_days: Annotated[int, Field(ge=2)] = 3
    """On how many different days something must come up to become a rule."""
    recurrence_overlap: Share = 0.6
    """The share of their words that two messages have in common when they count as the same thing again."""

    prune_after_days: PositiveFloat = 365
    """The age at which an archived episode that was never used is proposed for pruning."""
    prune_deletes: bool = False
    """Whether upkeep deletes what it proposes."""

    triggers: bool = True
    """Whether triggers fire."""
    trigger_depth: PositiveInt = 5
    """The longest chain of triggers."""
    trigger_chain_size: PositiveInt = 100
    """The most firings that follow from one firing."""
    handler_attempts: PositiveInt = 5
    """How often a failing handler is called before its firing is left as failed."""
    handler_retry_seconds: NonNegativeFloat = 60
    """The wait before a failed handler is called again. It doubles each time."""

    anticipation: bool = True
    """Whether habits are noticed."""
    habit_count: Annotated[int, Field(ge=3)] = 3
    """On how many days, or weeks, something must recur to be expected."""
    habit_minutes: PositiveFloat = 30
    """How far from its usual time a habit may come."""
    habit_chance: Share = 0.012
    """A recurrence is no habit if random times would give it more often than this."""

    recaps: bool = True
    """Whether a request for a recap is offered the formative events and the summaries of its time."""

    @model_validator(mode="after")
    def _check_bands(self) -> Self:
        if not self.floor <= self.archive_below <= self.cold_below <= self.critical_floor:
            raise ValueError("floor, archive_below, cold_below and critical_floor must be in rising order")
        return self
