"""Settings of belief revision."""

from wdma_core.policy.section import Section


class RevisionPolicy(Section):
    """When one statement replaces or disputes another."""

    enabled: bool = True
    """Off, no statement changes the standing of another."""
