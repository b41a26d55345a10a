"""Fill a token budget with what the gate admitted."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from wdma_core.influence import crowding, rendering
from wdma_core.influence.candidate import Verdict
from wdma_core.policy import Policy
from wdma_core.records.enums import Decision
from wdma_core.records.reasons import Reason
from wdma_core.text.injected import CLOSING, DATA, OPENING

_SHORTEST_LINE = 6
_ALWAYS_REPORTED = 3
_ANYBODY = rendering.Reader()


class Built(NamedTuple):
    """A context's text, what it holds, and what was kept out though it ranked as well."""

    text: str
    shown: list[Verdict]
    held: list[Verdict]
    """What it would hold too, if the chat did not already."""
    withheld: list[Verdict]
    lines: list[str]
    """The line of each verdict that is shown."""


def build(
    verdicts: Sequence[Verdict],
    policy: Policy,
    count: Callable[[str], int],
    *,
    budget: int,
    limit: int | None = None,
    reader: rendering.Reader = _ANYBODY,
    is_held: Callable[[Verdict], bool] | None = None,
) -> Built:
    """Choose among verdicts, which come best first, and write the context.

    What the chat already holds takes its room and is not written again, so that nothing worse moves up in its place.
    """
    blank = partial(_Page, policy, count, budget, limit or len(verdicts), reader)
    admitted = [verdict for verdict in verdicts if verdict.decision.admits]
    page = _filled(blank(), admitted, policy, budget, limit)
    is_crowded = page.is_short and limit is None and policy.gate.is_selective
    if is_crowded and (reordered := crowding.by_claim(admitted, policy)) != admitted:
        page = _filled(blank(), reordered, policy, budget, limit)
    shown = [verdict for verdict in admitted if verdict.candidate.piece.id in page.lines]
    new, held = (
        [verdict for verdict in shown if bool(is_held and is_held(verdict)) is wanted] for wanted in (False, True)
    )
    text = rendering.page((page.lines[verdict.candidate.piece.id] for verdict in new), reader)
    held = [verdict._replace(reasons=(*verdict.reasons, Reason.IN_CHAT)) for verdict in held]
    lines = [page.lines[verdict.candidate.piece.id][1] for verdict in new]
    return Built(text, new, held, _withheld(verdicts, shown, page.refusals), lines)


class _Page:
    """Costs add up exactly: a token crosses a line's end only into a space or a slash, and no line starts with one."""

    def __init__(
        self, policy: Policy, count: Callable[[str], int], budget: int, limit: int, reader: rendering.Reader
    ) -> None:
        self._policy, self._count, self._budget, self._limit, self._reader = policy, count, budget, limit, reader
        self.spent = count(OPENING + CLOSING)
        self.spent_on_frame = self.spent + count(DATA)
        self._untrusted_room = budget * policy.context.untrusted_share if policy.gate.enabled else budget
        self._headings: set[str] = set()
        self.lines: dict[str, tuple[Verdict, str]] = {}
        self.refusals: dict[str, Reason] = {}
        self.is_short = False
        """Whether the budget has turned anything away."""

    @property
    def is_full(self) -> bool:
        return self.spent + _SHORTEST_LINE > self._budget or len(self.lines) >= self._limit

    def add(self, group: Sequence[Verdict], *, within: int) -> bool:
        """Add all of the verdicts or none."""
        lines, headings, cost, untrusted = {}, set[str](), 0, 0
        for verdict in group:
            if (id := verdict.candidate.piece.id) in self.lines or id in lines:
                continue
            lines[id] = verdict, rendering.line(verdict, self._reader)
            tokens = self._count(lines[id][1]) + self._count(rendering.GAP) * rendering.most_gaps(verdict)
            untrusted += tokens * (verdict.candidate.trust < self._policy.trust.user)
            needed = set(rendering.headings(verdict, self._reader)) - self._headings - headings
            headings |= needed
            cost += tokens + sum(map(self._count, needed))
        if lines and (self.spent + cost > min(within, self._budget) or len(self.lines) + len(lines) > self._limit):
            self.is_short |= within == self._budget
            return False
        if untrusted > self._untrusted_room:
            self.refusals |= dict.fromkeys(lines if len(lines) == 1 else (), Reason.UNTRUSTED_CAP)
            return False
        self.spent += cost
        self._untrusted_room -= untrusted
        self._headings |= headings
        self.lines |= lines
        return True


def _filled(page: _Page, admitted: Sequence[Verdict], policy: Policy, budget: int, limit: int | None) -> _Page:
    by_record = {verdict.candidate.record.id: verdict for verdict in reversed(admitted)}
    disputed = {v.candidate.record.id: v for v in reversed(admitted) if v.decision is Decision.ARBITRATE}

    def with_rivals(verdict: Verdict) -> list[Verdict]:
        rivals = (disputed.get(id) or by_record.get(id) for id in verdict.candidate.piece.rivals)
        return [verdict, *(rival for rival in rivals if rival)]

    for verdict in admitted:
        if verdict.candidate.reserved:
            page.add(with_rivals(verdict), within=page.spent_on_frame + int(budget * policy.context.reserved_share))
    # Under a limit, the caller wants the best matches, and these take only the places that are left.
    if limit is None:
        _add_standing(page, admitted, int(budget * policy.context.standing_share))
    for verdict in (each for each in admitted if not (each.candidate.doubt and each.candidate.in_force)):
        if page.is_full:
            page.is_short |= verdict.candidate.piece.id not in page.lines
            continue
        # Both sides of a dispute go in together; one alone is still marked as disputed.
        if not (verdict.candidate.piece.rivals and page.add(with_rivals(verdict), within=budget)):
            page.add([verdict], within=budget)
    if limit is not None:
        _add_standing(page, admitted, int(budget * policy.context.standing_share))
    return page


def _add_standing(page: _Page, admitted: Sequence[Verdict], room: int) -> None:
    """Add what is in force whatever the request, in some tokens: instructions before pins, and the latest first."""
    within, standing = page.spent + room, (verdict for verdict in admitted if verdict.candidate.in_force)
    for verdict in sorted(standing, key=lambda each: (rendering.is_request(each), each.at), reverse=True):
        page.add([verdict], within=within)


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
