"""What a user has allowed."""

from wdma_core.records.base import Frozen


class Consent(Frozen):
    """A user's answer for one session, one category, both, or (with neither) everything."""

    granted: bool
    session: str | None = None
    category: str | None = None
