"""What the page can ask without changing anything. Each method is one call, and only passes it on to the core."""

import tomllib
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from wdma_core import Context, InvalidInputError, Item, Memory, MemoryStore, NotFoundError, Policy, Trace
from wdma_core.api.inspection import Inspection

_TOP_K = 8
_AMPLE_BUDGET = 8000
_SIGNALS = ("keyword", "previous_turn", "next_turn", "session", "speaker", "date", "recency", "substance", "coverage")
_UNGATED: dict[str, dict[str, Any]] = {
    "gate": {"enabled": False},
    "retention": {"critical": False},
    "learning": {"lessons": False, "playbooks": False},
}
_VECTORS_ONLY = {f"{signal}_weight": 0 for signal in _SIGNALS} | {
    "least_match": 0,
    "chance_match": 0,
    "least_share": 0,
    "question_weight": 1,
}
_POLICY_HELP = "Write a section's name in brackets, then lines such as `enabled = false`. docs/policy.md lists them."


class Api:
    """The calls that look into one store."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store

    def overview(self) -> dict[str, Any]:
        """Name the store and its users."""
        return {"location": self._store.location, "users": self._store.users()}

    def turns(
        self, user: str, search: str = "", agent: str = "", session: str = "", until: str = "", page: int = 0
    ) -> dict[str, Any]:
        """Return a page of recalls, and the agents to choose from. `search` is a trace's id or its start."""
        inspection = self._inspection(user)
        found = inspection.turns(page, agent=agent, session=session.strip(), trace=search.strip(), until=until)
        return vars(found) | {"agents": inspection.agents()}

    def trace(self, user: str, id: str) -> Trace:
        """Return one trace."""
        return self._store.memory(user).explain(id)

    def ask(
        self,
        user: str,
        query: str,
        budget: int = 1000,
        as_of: str = "",
        policy: str = "",
        agent: str = "",
        timezone: str = "",
        supposing: dict[str, str] | None = None,
    ) -> dict[str, Any]:
        """Preview a recall under a trial policy, and beside it by vectors alone.

        `supposing` holds the `text`, `source` and `at` of a statement to try, in a copy of the memory.
        """
        trial = self._trial_policy(policy)
        labels: dict[str, Any] = {"agent": agent or None, "timezone": timezone or None}
        if policy:  # what is due gets done before any read, and must not be done under a trial policy
            self._store.memory(user, **labels).preview(query, budget=0)
        memory, tried = self._store.memory(user, policy=trial, **labels), None
        with ExitStack() as stack:
            if supposing:
                memory = stack.enter_context(Inspection(memory).trial([query, supposing.get("text", "")]))
                tried = told(
                    memory, supposing.get("text", ""), supposing.get("source", "user"), supposing.get("at", "")
                )
            context = memory.preview(query, budget=budget, as_of=as_of or None)
            plain = Inspection(memory).under(trial.but(search=_VECTORS_ONLY, **_UNGATED))
            nearest = _ranked(plain.preview(query, budget=_AMPLE_BUDGET))
        return {
            "context": context,
            "tokens": self._store.count_tokens(context.text),
            "factors": {each.id: each.factors for each in (*context.items, *context.withheld)},
            "plain": nearest,
            "tried": tried,
        }

    def memories(self, user: str, search: str = "", tier: str = "", status: str = "", page: int = 0) -> dict[str, Any]:
        """Return a page of memories with their heat. Where none has the words of a search, the nearest in meaning."""
        found = self._inspection(user).memories(page, search=search, status=status, tier=tier)
        if found.total or not search.strip():
            return vars(found) | {"is_by_meaning": False}
        memory = self._store.memory(user, policy=self._store.policy.but(**_UNGATED))
        heats = [(item, memory.heat(item.id)) for item in _ranked(memory.preview(search, budget=_AMPLE_BUDGET))]
        rows = [
            {"memory": item, "heat": heat}
            for item, heat in heats
            if status in ("", item.status) and tier in ("", heat.tier) and item.form != "alert"
        ]
        return vars(replace(found, rows=rows, total=len(rows))) | {"is_by_meaning": True}

    def detail(self, user: str, id: str) -> dict[str, Any]:
        """Return all that is known of a memory or a sentence. One that has rejoined its message gives that."""
        inspection = self._inspection(user)
        try:
            return inspection.account(id)
        except NotFoundError:
            return inspection.account(id.partition(".")[0])

    def profile(self, user: str, timezone: str = "") -> dict[str, Any]:
        """Return the profile and the standing instructions."""
        return Inspection(self._store.memory(user, timezone=timezone or None)).profile()

    def waiting(self, user: str, requests: int = 0, disputes: int = 0, quarantine: int = 0) -> dict[str, Any]:
        """Return a page of each list that waits for a decision."""
        inspection = self._inspection(user)
        return {
            "requests": inspection.requests(requests),
            "disputes": inspection.disputes(disputes),
            "quarantine": inspection.quarantine(quarantine),
        }

    def review(self, user: str) -> dict[str, Any]:
        """Return the latest disputes, each with its sides, and the latest memories in quarantine."""
        quarantine = self._store.memory(user).list(status="quarantined", limit=50)
        return {"disputes": self._inspection(user).disputes().rows, "quarantine": quarantine}

    def reach(self, user: str, id: str, of_request: bool = False) -> dict[str, Any]:
        """Say what a deletion would take."""
        return self._inspection(user).reach(id, of_request=of_request)

    def learning(self, user: str) -> dict[str, Any]:
        """Return lessons, playbooks and calibration."""
        memory = self._store.memory(user)
        return {"lessons": memory.lessons(), "playbooks": memory.playbooks(), "calibration": memory.calibration()}

    def audit(self, user: str, page: int = 0) -> dict[str, Any]:
        """Return a page of traces."""
        return vars(self._inspection(user).traces(page))

    def verify(self) -> dict[str, Any]:
        """Check every chain."""
        result = self._store.verify()
        return {"ok": result.ok, "traces": result.traces, "faults": list(map(str, result.faults))}

    def export(self, user: str) -> dict[str, Any]:
        """Return everything of a user."""
        return self._store.memory(user).export()

    def _inspection(self, user: str) -> Inspection:
        return Inspection(self._store.memory(user))

    def _trial_policy(self, change: str) -> Policy:
        try:
            return self._store.policy.but(**tomllib.loads(change))
        except tomllib.TOMLDecodeError as error:
            raise InvalidInputError(f"The policy change is not TOML: {error}. {_POLICY_HELP}") from error
        except InvalidInputError as error:
            raise InvalidInputError(f"{error} {_POLICY_HELP}") from error


def told(memory: Memory, text: str, source: str, at: str) -> dict[str, Any]:
    """Store a text, and return the belief's story so far."""
    receipt = memory.remember(text, source=source, at=at or None)
    return {"receipt": receipt, "history": memory.history(receipt.id) if receipt.id else []}


def _ranked(context: Context) -> list[Item]:
    return sorted([*context.items, *context.withheld], key=lambda item: -item.influence)[:_TOP_K]
