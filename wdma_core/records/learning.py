"""What learning keeps on each memory. It holds no text."""

from collections.abc import Callable

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Source


class LearningState(Frozen):
    """How a memory was encoded, and how it has fared since."""

    salience: float = 0.0
    """Δ, when it was stored."""
    surprise: float = 0.0
    """Δ − θ, when it was stored."""
    jolt: bool = False
    depth: int = 0
    """How far it is expanded: 0 buffered, 1 episode and pair, 2 also the repair, 3 also a counterfactual."""
    relevance: float = 0.0
    novelty: float = 0.0
    correction: float = 0.0
    verification: float = 0.0
    utility: float = 0.0
    """U, from the four terms above and age."""
    promoted: bool = False
    confirmations: int = 0
    """By the user, an independent origin or a verifier."""
    witnesses: tuple[str, ...] = ()
    """Digests of the independent origins that have said the same."""
    successes: int = 0
    """Successful tool calls that it supplied a value to."""
    failures: int = 0
    """Failures that it bore on."""
    judged: bool = False
    """Whether its first outcome has gone into calibration."""


class Development(Frozen):
    """How much one agent of one user has been through."""

    experiences: int = 0
    jolts: int = 0
    jolt_density: float = 0.0
    """The share of recent experiences that were jolts."""


class Experience(Frozen):
    """What a verifier is asked about: a statement, or a recovery from a failed call."""

    text: str
    source: Source
    origin: str | None = None
    recovery: bool = False
    score: float
    """The default verifier's V."""


Verifier = Callable[[Experience], float | None]
"""Returns V from 0 to 1, or None to keep the default."""
