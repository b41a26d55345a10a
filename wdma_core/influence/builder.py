"""Fill a token budget with what the gate admitted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wdma_core.influence import rendering
from wdma_core.influence.candidate import Verdict
from wdma_core.language.injected import CLOSING, OPENING
from wdma_core.policy import Policy
from wdma_core.records.enums import Decision
from wdma_core.records.reasons import Reason

_SHORTEST_LINE = 6
_ALWAYS_REPORTED = 3


class Built(NamedTuple):
    """A context's text, what it holds, and what was kept out though it ranked as well."""

    text: str
    shown: list[Verdict]
    withheld: list[Verdict]


def build(
    verdicts: Sequence[Verdict],
    policy: Policy,
    count: Callable[[str], int],
    *,
    budget: int,
    limit: int | None = None,
    reader: str | None = None,
) -> Built:
    """Choose among verdicts, which come best first, and write the context for the agent `reader`."""
    page = _Page(policy, count, budget, limit or len(verdicts), reader)
    admitted = [verdict for verdict in verdicts if verdict.decision.admits]
    by_record = {verdict.candidate.record.id: verdict for verdict in reversed(admitted)}
    disputed = {v.candidate.record.id: v for v in reversed(admitted) if v.decision is Decision.ARBITRATE}

    def with_rivals(verdict: Verdict) -> list[Verdict]:
        rivals = (disputed.get(id) or by_record.get(id) for id in verdict.candidate.piece.rivals)
        return [verdict, *(rival for rival in rivals if rival)]

    for verdict in admitted:
        if verdict.candidate.reserved:
            page.add(with_rivals(verdict), within=page.spent_on_frame + int(budget * policy.context.reserved_share))
    for verdict in admitted:
        # Both sides of a dispute go in together; one alone is still marked as disputed.
        if not page.add(with_rivals(verdict), within=budget):
            page.add([verdict], within=budget)
    text = page.text()
    shown = [verdict for verdict in admitted if verdict.candidate.piece.id in page.lines]
    return Built(text, shown, _withheld(verdicts, shown, page.refusals))


class _Page:
    def __init__(
        self, policy: Policy, count: Callable[[str], int], budget: int, limit: int, reader: str | None
    ) -> None:
        self._policy, self._count, self._budget, self._limit, self._reader = policy, count, budget, limit, reader
        self.spent_on_frame = self._spent = count(OPENING + CLOSING)
        self._untrusted_room = budget * policy.context.untrusted_share if policy.gate.enabled else budget
        self._headings: set[str] = set()
        self._rendered: dict[str, tuple[str, int]] = {}
        self.lines: dict[str, tuple[Verdict, str]] = {}
        self.refusals: dict[str, Reason] = {}

    def add(self, group: Sequence[Verdict], *, within: int) -> bool:
        """Add all of the verdicts or none."""
        new = {v.candidate.piece.id: v for v in group if v.candidate.piece.id not in self.lines}
        if not new:
            return True
        if self._spent + _SHORTEST_LINE > within or len(self.lines) + len(new) > self._limit:
            return False
        headings = {rendering.heading(verdict) for verdict in new.values()} - self._headings
        cost = sum(self._line(verdict)[1] for verdict in new.values()) + sum(map(self._count, headings))
        untrusted = sum(self._line(v)[1] for v in new.values() if v.candidate.trust < self._policy.trust.user)
        if self._spent + cost > within:
            return False
        if untrusted > self._untrusted_room:
            if len(new) == 1:
                self.refusals[next(iter(new))] = Reason.UNTRUSTED_CAP
            return False
        self._spent += cost
        self._untrusted_room -= untrusted
        self._headings |= headings
        self.lines |= {id: (verdict, self._line(verdict)[0]) for id, verdict in new.items()}
        return True

    def text(self) -> str:
        """Write the page, and count it whole, since tokens can merge across lines."""
        while self._count(text := rendering.page(self.lines.values())) > self._budget:
            self.lines.popitem()
        return text

    def _line(self, verdict: Verdict) -> tuple[str, int]:
        id = verdict.candidate.piece.id
        if id not in self._rendered:
            line = rendering.line(verdict, self._reader)
            self._rendered[id] = line, self._count(line)
        return self._rendered[id]


def _withheld(verdicts: Sequence[Verdict], shown: Sequence[Verdict], refusals: dict[str, Reason]) -> list[Verdict]:
    """Report what was kept out though it ranked among the shown, and whatever the shown replaced or restate."""
    shown_ids = {verdict.candidate.piece.id for verdict in shown}
    shown_records = {verdict.candidate.record.id for verdict in shown}
    crowded_out = [n for n, v in enumerate(verdicts) if v.decision.admits and v.candidate.piece.id not in shown_ids]
    cut = next((n for n in crowded_out if verdicts[n].candidate.piece.id not in refusals), len(verdicts))
    withheld = []
    for rank, verdict in enumerate(verdicts):
        piece = verdict.candidate.piece
        linked = not shown_records.isdisjoint((*piece.successors, *piece.rivals, *piece.restates))
        if piece.id in shown_ids or (rank >= max(cut, _ALWAYS_REPORTED) and not linked):
            continue
        reason = refusals.get(piece.id, Reason.NO_ROOM)
        withheld.append(verdict.overruled(Decision.LOW_INFLUENCE, reason) if verdict.decision.admits else verdict)
    return withheld
