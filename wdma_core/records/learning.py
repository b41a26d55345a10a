"""What learning keeps on each memory. It holds no text."""

from pydantic import BaseModel, ConfigDict


class LearningState(BaseModel):
    """How a memory was encoded, and how it has fared since."""

    model_config = ConfigDict(frozen=True)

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
    successes: int = 0
    """Successful tool calls that it supplied a value to."""
    failures: int = 0
    """Failures that it bore on."""
    judged: bool = False
    """Whether its first outcome has gone into calibration."""
