"""What the inspector asks of one user's memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from wdma_core.api.handle import Handle
from wdma_core.api.memory import Memory
from wdma_core.conversation import forget_requests
from wdma_core.errors import InvalidInputError
from wdma_core.inspection import causes, changing, finding, forgetting, planted, reviewing, trial, undoing
from wdma_core.inspection.paging import PAGE, Page, page_of
from wdma_core.kernel import checks, resolve, traces
from wdma_core.kernel.work import read, reading, write
from wdma_core.pipeline import erase, recall
from wdma_core.policy import Policy
from wdma_core.records.enums import Status
from wdma_core.records.retention import Tier
from wdma_core.retention import tiers
from wdma_core.turns.reading import read as read_turn

_PROFILE_BUDGET = 1000


class Inspection(Handle):
    """What the inspector's page needs of a memory. Its calls serve that page, and may change with it."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory._access)
        self._memory = memory

    # Looking, which changes nothing

    def turns(self, page: int = 0, *, agent: str = "", session: str = "", trace: str = "", until: str = "") -> Page:
        """Return a page of recalls, newest first."""
        last = checks.moment(until, "until", end_of_day=True) if until else None
        with reading(self._access) as work:
            return finding.turns(
                work, checks.count(page, "page"), agent=agent, session=session, trace=trace, until=last
            )

    def agents(self) -> list[str]:
        """Return the agents that have recalled anything."""
        with reading(self._access) as work:
            return finding.agents(work)

    def traces(self, page: int = 0) -> Page:
        """Return a page of all traces, newest first."""
        with reading(self._access) as work:
            total = work.state.traces - work.state.pruned
            found = page_of(range(total), checks.count(page, "page"), total)
            return replace(found, rows=traces.page(work, PAGE, found.page * PAGE, read_turn))

    def memories(self, page: int = 0, *, search: str = "", status: str = "", tier: str = "") -> Page:
        """Return a page of the memories that hold the words of a search, each with its heat."""
        standing = checks.choice(status, Status, "status") if status else None
        stage = checks.choice(tier, Tier, "tier") if tier else None
        with reading(self._access) as work:
            found = page_of(finding.memories(work, search, standing, stage), checks.count(page, "page"))
            rows = [{"memory": each, "heat": tiers.heat_of(work, work.get(each.id))} for each in found.rows]
        return replace(found, rows=rows)

    def account(self, id: str) -> dict[str, Any]:
        """Return all that is known of a memory or a sentence."""
        with reading(self._access) as work:
            found = reviewing.account(work, id)
        return _with_marks(found)

    def profile(self) -> dict[str, Any]:
        """Return the profile, without leaving a trace, and every standing instruction."""
        context = recall.recall_profile(self._access, _PROFILE_BUDGET, is_preview=True)
        with reading(self._access) as work:
            return {"context": context, "instructions": finding.instructions(work)}

    def disputes(self, page: int = 0) -> Page:
        """Return a page of the pairs of statements that disagree."""
        with reading(self._access) as work:
            return page_of(reviewing.disputes(work), checks.count(page, "page"))

    def quarantine(self, page: int = 0) -> Page:
        """Return a page of what is in quarantine, each with its cause and its offending sentences."""
        with reading(self._access) as work:
            found = page_of(finding.memories(work, "", Status.QUARANTINED, None), checks.count(page, "page"))
            rows = [causes.explained(work, *resolve.piece_named(work, each.id)) for each in found.rows]
        return replace(found, rows=list(map(_with_marks, rows)))

    def requests(self, page: int = 0) -> Page:
        """Return a page of the requests to forget that wait."""
        with reading(self._access) as work:
            return page_of(forget_requests.waiting(work), checks.count(page, "page"))

    def reach(self, id: str, *, of_request: bool = False) -> dict[str, Any]:
        """Say what `forget` would delete, or what granting a request to forget would."""
        with reading(self._access) as work:
            covered = [each.id for each in forget_requests.named(work, id).memories] if of_request else None
            ids = forgetting.ids_for(work, id) if covered is None else covered
        return read(self._access, forgetting.reach, ids, erase.plan_for(self._access, ids))

    def under(self, policy: Policy) -> Memory:
        """Return the same memory under another policy."""
        return Memory(self._access._replace(policy=policy))

    @contextmanager
    def trial(self, about: Sequence[str]) -> Iterator[Memory]:
        """Yield a copy of the memory, which is deleted afterwards."""
        with trial.copy_of(self._access, [checks.query(each) for each in about if each.strip()]) as copy:
            yield Memory(copy)

    # Changing

    def forget(self, id: str) -> int:
        """Delete for good the words that are shown under an id, and no other sentence of their message."""
        with reading(self._access) as work:
            ids = forgetting.ids_for(work, id)
        return self._memory.forget(ids)

    def change(
        self, action: str, id: str = "", text: str = "", *, rival: str = "", source: str = "user", at: str = ""
    ) -> changing.Outcome:
        """Do something that `undo` can take back."""
        memory, words = self._memory, text.strip()

        def act() -> str | None:
            match action:
                case "correct":
                    corrected = memory.feedback(id, "corrected", words or None)
                    return corrected.id if words else None
                case "add":
                    if not (receipt := memory.remember(words, source=source, at=at or None)).stored:
                        raise InvalidInputError(f"It was not stored. {receipt.reason}")
                    return receipt.id
                case "restore":
                    write(self._access, changing.restore, id, rival or None)
                case "pin" | "unpin":
                    memory.update(id, pinned=action == "pin")
                case "release":
                    memory.release(id)
                case "refuse":
                    memory.settle_request(id, delete=False)
                case _:
                    raise InvalidInputError(f"There is no action {action!r:.40}.")
            return None

        return changing.tracked(self._access, None if action == "add" else id, words, act)

    def undo(self, outcome: changing.Outcome) -> None:
        """Take back a change, unless its memories have changed again since."""
        write(self._access, undoing.undo, outcome.undo)


def _with_marks(explained: dict[str, Any]) -> dict[str, Any]:
    """Add the offending sentences of a quarantined text. That runs a model, so it comes after the transaction."""
    memory = explained["memory"]
    return explained | ({"stretches": planted.marked(memory.text)} if memory.status is Status.QUARANTINED else {})
