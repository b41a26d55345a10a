"""The user's rights: consent, export and deletion."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from wdma_core.api.handle import Handle, twin
from wdma_core.chats import shown
from wdma_core.conversation import forget_requests, topics
from wdma_core.kernel import checks, resolve
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Work, reading, writing
from wdma_core.pipeline import erase
from wdma_core.pipeline.export import export, load
from wdma_core.records.consent import Consent
from wdma_core.records.results import ForgetRequest, StoredMemory
from wdma_core.records.scope import Scope
from wdma_core.values import stored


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
            if not granted:
                shown.withdraw(work)
            work.trace("consent", granted=granted, for_session=session is not None, for_category=category is not None)

    def consents(self) -> list[Consent]:
        """Return the user's answers."""
        with reading(self._access) as work:
            return list(work.state.consents)

    def forget(self, id: str | Sequence[str]) -> int:
        """Delete for good the message that holds a memory, with all that derives from it. Return how many went.

        An id from `sentences` or `about` deletes that sentence alone. Several ids go together, or none does.
        """
        with observed("forget"):
            ids = id if isinstance(id, list | tuple) else [id]
            return erase.forget(self._access, [checks.text(each, "A memory's id", checks.MAX_LABEL) for each in ids])

    def sentences(self, id: str) -> list[StoredMemory]:
        """Return each fact of the message that holds a memory, under an id that names it alone."""
        with reading(self._access) as work:
            return _presented(work, topics.facts_in(work.with_parts(work.get(work.get(id).root))))

    def about(self, topic: str) -> list[StoredMemory]:
        """Return the sentences that a topic covers, whatever their status, oldest first. It changes nothing.

        This is what would go: look it over, and pass the ids to `forget`.
        """
        facts = topics.about(self._access, checks.query(topic))
        with reading(self._access) as work:
            return _presented(work, facts)

    def forget_requests(self) -> list[ForgetRequest]:
        """Return what the user has asked in plain words to have forgotten, newest first, until each is settled."""
        forget_requests.grant_pending(self._access)
        with reading(self._access) as work:
            return forget_requests.waiting(work)

    def settle_request(self, id: str, *, delete: bool) -> int:
        """Delete for good what a request keeps out of prompts, or else let that back in. Return how many that is."""
        forget_requests.grant_pending(self._access)
        with reading(self._access) as work:
            request = forget_requests.named(work, id)
        deleted = self.forget([each.id for each in request.memories]) if checks.flag(delete, "delete") else 0
        with writing(self._access) as work:
            return deleted + forget_requests.close(work, id)

    def erase(self, *, namespaces: bool = False) -> int:
        """Delete for good everything of this user, whichever agent wrote it. Return how many memories went.

        A LangGraph store makes each namespace a user of its own. With `namespaces`, those that have this user's id
        as a label go too, such as `("memories", user)`. Without it, a warning names any that stay.
        """
        owner = self._access.scope.owner
        others = stored.namespaces_of(self._access.runtime, owner.name)
        if others and not checks.flag(namespaces, "namespaces"):
            warnings.warn(
                f"{len(others)} LangGraph namespaces, such as {tuple(others[0].split('.'))}, are labelled with this "
                "user's id and were not erased. If they are this person's, call erase(namespaces=True).",
                stacklevel=2,
            )
        count = 0
        for name in (owner.name, *(others if namespaces else ())):
            access = self._access._replace(scope=Scope(owner._replace(name=name)))
            with observed("erase"), writing(access) as work:
                count += erase.erase(work)
        return count

    def export(self) -> dict[str, Any]:
        """Return everything of this user as JSON data, whichever agent wrote it."""
        with reading(self._access) as work:
            return export(work)

    def load(self, export: Mapping[str, Any]) -> int:
        """Take in an export, history and all, for a user who has no other data. Return how many are new."""
        return load(self._access, export)

    aconsent = twin(consent)
    aconsents = twin(consents)
    aforget = twin(forget)
    asentences = twin(sentences)
    aabout = twin(about)
    aforget_requests = twin(forget_requests)
    asettle_request = twin(settle_request)
    aerase = twin(erase)
    aexport = twin(export)
    aload = twin(load)


def _presented(work: Work, facts: Sequence[topics.Fact]) -> list[StoredMemory]:
    return [resolve.presented(record, resolve.sentence(work, record, span)) for record, span in facts]
