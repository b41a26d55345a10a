"""Settings of the read path."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from wdma_core.policy.section import Section, Share


class SearchPolicy(Section):
    """How memories are found and ranked. A weight of 0 switches its signal off."""

    vector_weight: NonNegativeFloat = 1.0
    """Weight of the standardised cosine."""
    keyword_weight: NonNegativeFloat = 0.6
    """Weight of the standardised BM25 score."""
    length_normalisation: Share = 0.5
    """BM25's b: how much a long text's matches are discounted."""
    substance_weight: NonNegativeFloat = 0.6
    """Weight of the logarithm of a turn's length, within a session. Cosines favour turns that say little."""
    previous_turn_weight: NonNegativeFloat = 0.4
    """Credit that a turn takes from the one before it, which it may be answering."""
    next_turn_weight: NonNegativeFloat = 0.2
    """Credit from the turn after it."""
    session_weight: NonNegativeFloat = 0.3
    """Credit from the best turn of its session."""
    speaker_weight: NonNegativeFloat = 3.0
    """Added when the question names the speaker."""
    date_weight: NonNegativeFloat = 5.0
    """Added when the memory was said in, or speaks of, a time that the question names."""
    question_weight: Share = 0.5
    """What is left of the score of a message that only asks. It resembles a question, but does not answer it."""
    recency_weight: NonNegativeFloat = 0.05
    """β in relevance = similarity + β·e^(−age/τ)."""
    recency_days: PositiveFloat = 30.0
    """τ in the same."""
    coverage_weight: NonNegativeFloat = 0.35
    """A memory's match is its cosine plus this much of the question's keywords that it holds."""
    least_match: Share = 0.2
    """The match at which a memory bears on the question."""
    chance_match: NonNegativeFloat = 0.025
    """How much more the best match must reach for each e-fold of memories, since some will match by chance."""
    strong_match: Share = 0.3
    """The match at which even a cold memory is let in."""
    neighbour_match: Share = 0.45
    """The match at which the turns before and after a memory bear on the question too."""
    least_share: Share = 0.12
    """A candidate scores at least this share of the best one."""
    exact_window: PositiveInt = 16_384
    """Up to this many vectors of one owner, a scan is quicker than Chroma. Of more, only the newest are scanned."""
    index_batch: PositiveInt = 256
    """Past `exact_window`, how many vectors gather in the ledger before they move to Chroma."""


class GatePolicy(Section):
    """The influence score and the hygiene gate. Influence is relevance times each factor raised to its weight."""

    enabled: bool = True
    """Off, all that search finds is allowed, unless it is quarantined or revoked."""
    separate_from_retention: bool = True
    """Off, being recalled counts as being confirmed, so that whatever is kept warm is also believed."""
    confidence_weight: NonNegativeFloat = 0.4
    """Weight of the calibrated confidence."""
    contradiction_weight: NonNegativeFloat = 0.05
    """Weight of freedom from contradiction."""
    validity_weight: NonNegativeFloat = 0.3
    """Weight of being true at the time asked about."""
    evidence_weight: NonNegativeFloat = 0.1
    """Weight of being a plain, first-hand statement."""
    reliability_weight: NonNegativeFloat = 0.3
    """Weight of the source's trust."""
    scope_weight: NonNegativeFloat = 0.2
    """Weight of belonging to the asking agent and project."""
    provenance_weight: NonNegativeFloat = 0.5
    """Weight of its sources still standing."""
    weakened: Share = 0.6
    """What a factor falls to for each thing against it, such as a hedge or another project's label."""
    uncertain_below: Share = 0.5
    """The confidence under which a memory is marked as uncertain."""
    withhold_below: Share = 0.25
    """The confidence under which it stays out."""
    least_merit: Share = 0.35
    """It also stays out when the factors other than relevance come to less than this."""
    least_chance: Share = 0.3
    """The chance of helping that a memory needs. Lower is fuller, and 0 fills the budget with whole messages."""

    @property
    def is_selective(self) -> bool:
        """Whether a memory needs more than a place in the ranking."""
        return self.enabled and self.least_chance > 0


class ContextPolicy(Section):
    """How the token budget is spent."""

    encoding: Literal["o200k_base", "cl100k_base"] = "o200k_base"
    """The tiktoken encoding that budgets are counted in."""
    untrusted_share: Share = 0.4
    """The most that sources trusted less than the user may take."""
    reserved_share: Share = 0.2
    """Kept first for critical memories, lessons and alerts."""
    standing_share: Share = 0.3
    """The most that standing instructions and pinned memories may take, where the request is not about them."""
    retention_weight: NonNegativeFloat = 0.3
    """The most that a jolt, promotion and heat add to influence, as a share of it, when the budget is too small."""
