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
    model: bool = True
    """Have upkeep ask a small trained model to check the rules' findings, and look for changes that they missed."""
    model_disputes: Share = 0.95
    """The model's chance of a change from which two statements are disputed."""
    model_supersedes: Share = 0.985
    """The chance from which its finding counts as sure."""
    model_doubts: Share = 0.03
    """The chance under which what the rules superseded is only disputed, and what they disputed is let be."""
    model_candidates: PositiveInt = 2
    """How many of the nearest statements it compares a new one with."""
    model_cosine: Share = 0.2
    """How near they must be."""
    model_pause_seconds: PositiveFloat = 10
    """How long after a user's last statement the worker starts on it. `maintain()` does not wait."""
    model_backlog: PositiveInt = 512
    """After more writes than this with no pause, as in an import, it reads only this many of the last."""
    restatements: bool = True
    """Let statements that say the same take one place in the prompt."""
    expiry: bool = True
    """Let facts that were said to be passing expire."""
    passing_days: PositiveFloat = 14
    """How long a passing fact lasts when it names no time, as in "for now"."""
    llm_calls_per_hour: NonNegativeInt = 60
    """The most calls that one process makes to `llm=`, for unsure pairs and summaries together."""
