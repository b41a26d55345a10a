"""Every setting and switch, in one versioned object."""

import hashlib
import os
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from wdma_core.errors import InvalidInputError
from wdma_core.policy.governance import PrivacyPolicy, TimeoutPolicy, TrustPolicy, UpkeepPolicy
from wdma_core.policy.learning import LearningPolicy
from wdma_core.policy.reading import ContextPolicy, GatePolicy, SearchPolicy
from wdma_core.policy.retention import RetentionPolicy
from wdma_core.policy.revision import RevisionPolicy
from wdma_core.policy.section import Section


class Policy(Section):
    """All settings. Give each section as a dict: `Policy(trust={"authoritative_origins": ["billing"]})`."""

    search: SearchPolicy = SearchPolicy()
    gate: GatePolicy = GatePolicy()
    context: ContextPolicy = ContextPolicy()
    trust: TrustPolicy = TrustPolicy()
    revision: RevisionPolicy = RevisionPolicy()
    learning: LearningPolicy = LearningPolicy()
    retention: RetentionPolicy = RetentionPolicy()
    privacy: PrivacyPolicy = PrivacyPolicy()
    upkeep: UpkeepPolicy = UpkeepPolicy()
    timeouts: TimeoutPolicy = TimeoutPolicy()

    def __init__(self, **sections: Any) -> None:
        try:
            super().__init__(**sections)
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise InvalidInputError(f"The policy is not valid. {problems}.") from None

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file with a table for each section that it changes."""
        try:
            sections = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except (OSError, TypeError, ValueError) as error:
            raise InvalidInputError(f"The policy file {path} cannot be read as UTF-8 TOML: {error}") from error
        return cls(**sections)

    def but(self, **sections: dict[str, Any]) -> Self:
        """Return a copy with some settings changed: `policy.but(gate={"enabled": False})`."""
        merged = self.model_dump()
        for name, changes in sections.items():
            merged[name] = merged.get(name, {}) | changes if isinstance(changes, dict) else changes
        return type(self)(**merged)

    @cached_property
    def version(self) -> str:
        """A digest of every setting, which each trace records."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]
