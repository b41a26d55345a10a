"""The user's rights: consent, export and deletion."""

from collections.abc import Mapping
from typing import Any

from wdma_core.encoding import checks
from wdma_core.engine import moving, removing
from wdma_core.engine.telemetry import observed
from wdma_core.engine.transactions import reading, writing
from wdma_core.handle.base import Handle, twin
from wdma_core.records.consent import Consent


class Privacy(Handle):
    """The user outranks every policy."""

    def consent(self, granted: bool = True, *, session: str | None = None, category: str | None = None) -> None:
        """Record the user's answer, for everything or for one session or category. The most specific answer wins.

        What is refused is neither stored nor recalled. What was stored before stays until it is forgotten.
        """
        labels = checks.label(session, "session"), checks.label(category, "category")
        answer = Consent(granted=checks.flag(granted, "granted"), session=labels[0], category=labels[1])
        with writing(self._access) as work:
            others = (each for each in work.state.consents if (each.session, each.category) != labels)
            work.state.consents = (*others, answer)
            work.trace("consent", granted=granted, for_session=session is not None, for_category=category is not None)

    def consents(self) -> list[Consent]:
        """Return the user's answers."""
        with reading(self._access) as work:
            return list(work.state.consents)

    def forget(self, id: str) -> int:
        """Delete for good the message that holds a memory, with all that derives from it. Return how many went."""
        with observed("forget"), writing(self._access) as work:
            return removing.forget(work, id)

    def erase(self) -> int:
        """Delete for good everything of this user, whichever agent wrote it. Return how many memories went."""
        with observed("erase"), writing(self._access) as work:
            return removing.erase(work)

    def export(self) -> dict[str, Any]:
        """Return everything of this user as JSON data, whichever agent wrote it."""
        with reading(self._access) as work:
            return moving.export(work)

    def load(self, export: Mapping[str, Any]) -> int:
        """Take in an export, history and all, for a user who has no other data. Return how many are new."""
        return moving.load(self._access, export)

    aconsent = twin(consent)
    aconsents = twin(consents)
    aforget = twin(forget)
    aerase = twin(erase)
    aexport = twin(export)
    aload = twin(load)
