"""How well confidence matches what happened."""

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Source

_BAR = 20


class Bin(Frozen):
    """The outcomes whose confidence lay between `low` and `high`."""

    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


class Reliability(Frozen):
    """A reliability diagram and its scores. Lower scores are better; they are None without outcomes."""

    brier: float | None
    ece: float | None
    """The expected calibration error."""
    bins: tuple[Bin, ...]


class Group(Frozen):
    """The memories of one source, origin and domain that have an outcome."""

    source: Source
    origin: str | None
    domain: str | None
    outcomes: int
    confidence: float
    accuracy: float


class CalibrationReport(Frozen):
    """Confidence against outcome. `print` draws the diagram."""

    outcomes: int
    raw: Reliability
    calibrated: Reliability
    """Each outcome is scored against the confidence that was held before it was known."""
    groups: tuple[Group, ...]

    def __str__(self) -> str:
        if not self.outcomes:
            return "No memory has been confirmed, corrected or tried in a tool call yet."
        lines = [f"{self.outcomes} outcomes"]
        for title, side in (("Raw", self.raw), ("Calibrated", self.calibrated)):
            lines += ["", f"{title}: Brier {side.brier:.3f}, ECE {side.ece:.3f}", "confidence   held  count"]
            lines += [
                f"{part.low:.1f}-{part.high:.1f}     {part.accuracy:5.0%} {part.count:6}  "
                + "#" * round(part.accuracy * _BAR)
                for part in side.bins
            ]
        return "\n".join(lines)
