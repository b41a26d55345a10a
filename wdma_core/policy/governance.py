"""Settings for trust, privacy, upkeep and timeouts."""

from pydantic import Field, PositiveFloat, PositiveInt

from wdma_core.policy.section import Section, Share
from wdma_core.records.enums import Source

_DAY = 86_400


class TrustPolicy(Section):
    """How far each source is believed. A new memory's confidence starts at its trust."""

    user: Share = 0.9
    """What the user says."""
    document: Share = 0.65
    """Files and pages."""
    tool: Share = 0.55
    """Tool results."""
    assistant: Share = 0.4
    """What the model says or writes."""
    authoritative_origins: tuple[str, ...] = ()
    """Tools or documents, by exact `origin`, that outrank the user and whose results become beliefs."""
    authoritative: Share = 0.97
    """The trust of those origins."""
    origins: dict[str, Share] = {}  # noqa: RUF012 - pydantic copies defaults
    """The trust of particular tools or documents, by exact `origin`."""
    quarantine: bool = True
    """Hold back text from tools, documents and the assistant that reads as a planted instruction."""
    tool_result_days: PositiveFloat = 7.0
    """How long a tool result stays current, unless its origin is authoritative."""
    echo_share: Share = 0.6
    """An assistant turn that holds this share of a memory's terms derives from it, and falls with it."""

    def of(self, source: Source, origin: str | None) -> float:
        """Return the trust of a source and origin."""
        if self.is_authoritative(source, origin):
            return self.authoritative
        if origin in self.origins and source in (Source.TOOL, Source.DOCUMENT):
            return self.origins[origin]
        return float(getattr(self, source, 0.0))

    def is_authoritative(self, source: Source, origin: str | None) -> bool:
        """Tell whether this origin outranks the user. The assistant cannot claim to be one."""
        return origin in self.authoritative_origins and source in (Source.TOOL, Source.DOCUMENT)


class PrivacyPolicy(Section):
    """What may be stored."""

    redact_secrets: bool = True
    """Replace keys, tokens, passwords and card numbers before anything is stored."""
    require_consent: bool = False
    """Store nothing for a user, session or category until consent is given."""


class UpkeepPolicy(Section):
    """The background worker. Only the store's own policy is read here, never a handle's."""

    background: bool = True
    """Off, upkeep runs only in `maintain()`."""
    interval_seconds: PositiveFloat = 5.0
    """How often the worker looks for work."""
    traces_kept: PositiveInt = 10_000
    """How many traces each owner keeps. The hash of the last one dropped anchors the rest."""


class TimeoutPolicy(Section):
    """How many seconds any one wait may take. Only the store's own policy is read here, never a handle's."""

    database: float = Field(default=10.0, gt=0, le=_DAY)
    """For each answer from PostgreSQL, which includes waiting for the same user's write in another process."""
    lock: float = Field(default=60.0, gt=0, le=_DAY)
    """For other writers to finish."""
    index: float = Field(default=10.0, gt=0, le=_DAY)
    """For Chroma, after which the ledger answers."""
    embedder: PositiveFloat = 30.0
    """For your own embedder, per 32 texts. With `inf` it runs on the caller's thread."""
    llm: PositiveFloat = 120.0
    """For each call to `llm=`."""
