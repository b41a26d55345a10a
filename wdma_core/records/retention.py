"""How long a memory is kept warm: its stored state, and what callers read of it."""

from datetime import datetime
from enum import StrEnum

from wdma_core.records.base import Frozen


class DecayClass(StrEnum):
    """A multiplier on the half-life of a memory's kind."""

    VOLATILE = "volatile"
    NORMAL = "normal"
    PERSISTENT = "persistent"
    PERMANENT = "permanent"


class Regime(StrEnum):
    """The shape of the decay curve."""

    BUFFER = "buffer"
    PROMOTED = "promoted"
    SKILL = "skill"


class Critical(StrEnum):
    """Why a memory must never fade, gravest first."""

    SAFETY = "safety"
    CONSTRAINT = "constraint"
    COMMITMENT = "commitment"
    CORRECTION = "correction"


class Zone(StrEnum):
    """A band of heat."""

    HOT = "hot"
    COLD = "cold"
    ARCHIVE = "archive"


class Tier(StrEnum):
    """A stage of the cascade from what was just said to what is known."""

    SENSORY = "sensory"
    WORKING = "working"
    SHORT_TERM = "short_term"
    EPISODIC = "episodic"
    LONG_TERM = "long_term"


class Period(StrEnum):
    """How often a habit recurs."""

    DAILY = "daily"
    WEEKLY = "weekly"


class RetentionState(Frozen):
    """What heat is computed from. It holds no text of the memory."""

    decay: DecayClass = DecayClass.NORMAL
    regime: Regime = Regime.BUFFER
    pinned: bool = False
    critical: Critical | None = None
    bears_on: tuple[str, ...] = ()
    """The situations in which a critical memory matters."""
    strength: float = 1.0
    """The heat at `warmed_at`."""
    warmed_at: datetime | None = None
    """When the curve last started again; until then it starts when the memory was said."""
    stability: float = 1.0
    """A multiplier on the half-life, earned by spaced use."""
    used_at: datetime | None = None
    spaced_at: datetime | None = None
    """The last use that counted toward stability."""
    confirmations: int = 0
    """Spaced confirmations only."""
    confirmed_at: datetime | None = None
    zone: Zone = Zone.HOT
    """The zone in which the memory was last traced. The present one is computed from heat."""
    compacted: bool = False
    """Whether compaction has moved it out of the short-term tier."""
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


class Heat(Frozen):
    """How warm a memory is now, and why."""

    value: float
    """From 0 to 1."""
    zone: Zone
    tier: Tier | None
    """None for an episode that has left the short-term tier. It can still be recalled."""
    regime: Regime
    decay: DecayClass
    half_life_days: float | None
    """Kind × decay class × stability; None when the class is permanent."""
    stability: float
    critical: Critical | None
    pinned: bool
    tags: tuple[str, ...]
    links: tuple[str, ...]


class Expectation(Frozen):
    """A request or tool run that keeps coming back, and when it is next due."""

    memory_id: str
    """Its latest occurrence."""
    text: str
    at: datetime
    period: Period
    seen: int
    """On how many days or weeks it came at about this time."""
