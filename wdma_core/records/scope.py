"""Whose memories a handle reaches."""

from typing import Literal, NamedTuple


class Owner(NamedTuple):
    """The wall. Nothing in the ledger belongs to two owners."""

    kind: Literal["user", "corpus"]
    name: str


class Scope(NamedTuple):
    """An owner, and the labels that a handle writes with."""

    owner: Owner
    agent: str | None = None
    project: str | None = None
    session: str | None = None

    @property
    def reads_everything(self) -> bool:
        """Whether this is the owner's own view."""
        return self.agent is None and self.project is None

    def can_read(self, agent: str | None, project: str | None) -> bool:
        """Whether a memory written by `agent` in `project` is visible here."""
        shared = project is not None and project == self.project
        return self.reads_everything or agent is None or agent == self.agent or shared
