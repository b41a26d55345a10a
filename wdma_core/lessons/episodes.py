"""A rejected tool call and the recovery from it, as they are stored."""

from datetime import datetime

from wdma_core.feedback.tasks import Step
from wdma_core.records.base import Frozen
from wdma_core.records.lessons import Rule
from wdma_core.storage.documents import Collection


class Recovery(Frozen):
    """A rejected call, the call that worked in its place, and the steps around them."""

    steps: tuple[Step, ...]
    failed_at: int
    worked_at: int
    complaint: str
    """What the tool or the user said was wrong."""
    by_user: bool = False
    """Whether it was the user, and not the tool, who rejected the first call."""

    @property
    def failed(self) -> Step:
        """The call that was rejected."""
        return self.steps[self.failed_at]

    @property
    def worked(self) -> Step:
        """The call that worked."""
        return self.steps[self.worked_at]

    @property
    def between(self) -> tuple[Step, ...]:
        """What happened from one to the other."""
        return self.steps[self.failed_at + 1 : self.worked_at]


class Episode(Frozen):
    """A rejected call that jolted, and its recovery once there is a verified one."""

    at: datetime
    agent: str | None
    project: str | None
    steps: tuple[Step, ...] = ()
    """The task up to the rejection. A recovery carries its own."""
    depth: int = 0
    recovery: Recovery | None = None
    rule: Rule | None = None


EPISODES = Collection("episodes", Episode)
