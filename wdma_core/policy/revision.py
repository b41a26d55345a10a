"""Settings of belief revision."""

import logging
from functools import cache
from typing import Self

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from wdma_core.policy.section import Section, Share

logger = logging.getLogger(__name__)

_WITHOUT_EFFECT = ("model", "model_doubts", "model_cosine", "model_pause_seconds", "model_backlog")


class RevisionPolicy(Section):
    """When one statement replaces or disputes another."""

    enabled: bool = True
    """Off, no statement changes the standing of another, unless the caller gives `key=` or `replaces=`."""
    least_overlap: Share = 0.75
    """σ. A sure finding counts 1, and an unsure one 0.5."""
    least_correction: Share = 0.6
    """γ. A correction counts 1, a change or ending 0.8 and a bare conflict 0.4. A hedge halves it."""
    trust_tolerance: Share = 0.05
    """ε: how much less trusted than the old statement the new one may be."""
    candidates: PositiveInt = 16
    """The most pairs that are screened for one message, or for one passage of a long one."""
    model: bool = True
    """No longer has any effect: the judge is all of revision. `enabled` switches that off."""
    model_disputes: Share = 0.7
    """The chance that a statement no longer holds, from which it is disputed. A long history raises it a little."""
    model_supersedes: Share = 0.94
    """Its chance that all of the statement has ended or was wrong, from which a finding counts as sure."""
    model_doubts: Share = 0.03
    """No longer has any effect."""
    model_candidates: PositiveInt = 2
    """The judge stops once it has found this many of them compatible, or two more while a user has few memories."""
    model_cosine: Share = 0.2
    """No longer has any effect."""
    model_pause_seconds: PositiveFloat = 10
    """No longer has any effect: nothing waits for a pause."""
    model_backlog: PositiveInt = 512
    """No longer has any effect: all of an import is judged."""
    restatements: bool = True
    """Let statements that say the same take one place in the prompt."""
    expiry: bool = True
    """Let facts that were said to be passing expire."""
    passing_days: PositiveFloat = 14
    """How long a passing fact lasts when it names no time, as in "for now"."""
    llm_calls_per_hour: NonNegativeInt = 60
    """The most calls to `llm=` in any hour, for all users, processes and purposes together."""
    llm_facts: bool = True
    """Have `llm=` turn what a user says into facts that stand alone."""

    @model_validator(mode="after")
    def _tell_of_idle_settings(self) -> Self:
        for name in _WITHOUT_EFFECT:
            if getattr(self, name) != type(self).model_fields[name].default:
                _say_once(name)
        return self


@cache
def _say_once(name: str) -> None:
    logger.warning("The setting revision.%s no longer has any effect, and can be left out.", name)
