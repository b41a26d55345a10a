"""The calls that change how a memory stands."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wdma_core.api.handle import Handle, twin
from wdma_core.conversation.replays import Written
from wdma_core.errors import InvalidInputError
from wdma_core.feedback import events
from wdma_core.kernel import checks, drafts, resolve
from wdma_core.kernel.work import Work, reading, writing
from wdma_core.pipeline import correct
from wdma_core.pipeline.remember import remember
from wdma_core.records.enums import Feedback
from wdma_core.records.results import StoredMemory
from wdma_core.revision import marking


class Correcting(Handle):
    """Feedback and corrections."""

    def update(self, id: str, *, metadata: Mapping[str, Any] | None = None, pinned: bool | None = None) -> StoredMemory:
        """Merge keys into a memory's metadata, or pin it so that it never cools. Its owner cannot change."""
        changes = None if metadata is None else checks.metadata(metadata)
        with writing(self._access) as work:
            correct.update(work, id, changes, None if pinned is None else checks.flag(pinned, "pinned"))
            return resolve.presented(*resolve.piece_named(work, id))

    def feedback(self, id: str, event: str, text: str | None = None) -> StoredMemory:
        """Report that a memory was `used`, `confirmed`, `corrected` or `failed`, and return it as it now stands.

        `corrected` ends the belief. With `text`, the user's new statement replaces it, and is what is returned.
        """
        happened = checks.choice(event, Feedback, "event")
        if text is not None:
            if happened is not Feedback.CORRECTED:
                raise InvalidInputError(f"Only 'corrected' takes a replacement text, and '{happened}' does not.")
            return self._replace(id, text)
        with writing(self._access) as work:
            events.apply(work, work.get(id).id, happened)
            if happened is Feedback.CORRECTED:
                marking.replace(work, id, None)
            return resolve.presented(*resolve.piece_named(work, id))

    def restore(self, id: str) -> StoredMemory:
        """Undo whatever superseded or disputed a memory."""
        with writing(self._access) as work:
            marking.restore(work, id)
            return resolve.presented(*resolve.piece_named(work, work.get(id).id))

    def revoke(self, id: str | None = None, *, origin: str | None = None) -> int:
        """Keep one memory, or everything from one origin, out of prompts without deleting it. Return how many."""
        with writing(self._access) as work:
            return correct.revoke(work, id, checks.label(origin, "origin"))

    def release(self, id: str) -> StoredMemory:
        """Let a quarantined or revoked memory back in, with its source's trust."""
        with writing(self._access) as work:
            for record in correct.release(work, id):
                marking.revise(work, record, None, ())
            return resolve.presented(*resolve.piece_named(work, work.get(id).id))

    def _replace(self, id: str, text: str) -> StoredMemory:
        with reading(self._access) as work:
            old = work.get(id)
        # The correction reaches the same agents as what it corrects.
        access = self._access._replace(scope=self._access.scope._replace(agent=old.agent, project=old.project))
        draft = drafts.draft_of(
            work.now, text, speaker=old.speaker, session=access.scope.session, category=old.category
        )

        def count_against_old(work: Work, _: int, results: list[Written]) -> None:
            if results[0][0] is None:
                raise InvalidInputError(f"The correction was not stored. {results[0][1].words}")
            if results[0][0] != old.id:
                events.apply(work, work.get(id).id, Feedback.CORRECTED)

        (receipt,) = remember(access, [replace(draft, replaces=id, metadata=old.metadata)], count_against_old)
        with reading(access) as work:
            return resolve.presented(*resolve.piece_named(work, receipt.id or ""))

    aupdate = twin(update)
    afeedback = twin(feedback)
    arestore = twin(restore)
    arevoke = twin(revoke)
    arelease = twin(release)
