"""Settings of belief revision."""

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from wdma_core.policy.section import Section, Share


class RevisionPolicy(Section):
    """When one statement replaces or disputes another."""

    enabled: bool = True
    """Off, no statement changes the standing of another, unless the caller gives `key=` or `replaces=`."""
    least_overlap: Share = 0.75
    """σ. A sure match of subject and attribute counts 1, and an unsure one 0.5."""
    least_correction: Share = 0.6
    """γ. A correction counts 1, a change or ending 0.8 and a bare conflict 0.4. A hedge halves it."""
    trust_tolerance: Share = 0.05
    """ε: how much less trusted than the old statement the new one may be."""
    candidates: PositiveInt = 8
    """How many earlier statements a new one is compared with."""
    restatements: bool = True
    """Let statements that say the same take one place in the prompt."""
    expiry: bool = True
    """Let facts that were said to be passing expire."""
    passing_days: PositiveFloat = 14
    """How long a passing fact lasts when it names no time, as in "for now"."""
    llm_calls_per_hour: NonNegativeInt = 60
    """The most calls that one process makes to `llm=`, for unsure pairs and summaries together."""
