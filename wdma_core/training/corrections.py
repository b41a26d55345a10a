"""D0-D4 of a belief that was replaced."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from wdma_core.feedback.salience import Depth
from wdma_core.records.training import TrainingRecord, TrainingTier

_LONGEST_VALUE = 3
_SHORTEST_FRAME = 2
_BLANK = "___"
_PREAMBLE = re.compile(r"(?i)^(?:(?:no|nope|actually|sorry|correction|update|wait|oh)\b\W{1,3}){1,3}")
_NOW = frozenset({"now", "actually"})


class Correction(NamedTuple):
    """A statement and the one that replaced it."""

    wrong: str
    right: str
    sources: tuple[str, str]
    at: datetime
    depth: int
    verified: bool


class Substitution(NamedTuple):
    """Two statements that are the same but for one short run of words."""

    frame: str
    wrong: str
    right: str


def substitution(wrong: str, right: str) -> Substitution | None:
    """Return the one variable in which two statements differ, or None if they differ in more."""
    old, new = _words(wrong), _words(right)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if head + tail < _SHORTEST_FRAME or not (0 < len(before) <= _LONGEST_VALUE and 0 < len(after) <= _LONGEST_VALUE):
        return None
    if {word.casefold() for word in before} & {word.casefold() for word in after}:  # Two edits around a shared word.
        return None
    return Substitution(" ".join([*old[:head], _BLANK, *old[len(old) - tail :]]), " ".join(before), " ".join(after))


def expand_correction(key: str, correction: Correction) -> Iterator[TrainingRecord]:
    """Yield D1-D3, as far as depth allows. D0 is the correcting statement itself."""
    if not correction.verified or correction.depth < Depth.PAIR:
        return
    wrong, right = correction.wrong, correction.right

    def record(tier: TrainingTier, text: str, **data: Any) -> TrainingRecord:
        return TrainingRecord(
            id=f"{key}-{tier}", tier=tier, at=correction.at, text=text, sources=correction.sources, data=data
        )

    told = [_said("user", wrong), _said("assistant", "Noted."), _said("user", right), _said("assistant", "Noted.")]
    prompt = [*told, _said("user", "Which of those holds now?")]
    chosen, rejected = [_said("assistant", f'"{right}"')], [_said("assistant", f'"{wrong}"')]
    yield record(TrainingTier.D1, f'Wrong: "{wrong}" Right: "{right}"', prompt=prompt, chosen=chosen, rejected=rejected)
    if correction.depth >= Depth.COUNTERFACTUAL and (swap := substitution(wrong, right)):
        yield record(
            TrainingTier.D2,
            f'"{swap.frame}" holds with "{swap.right}" and not with "{swap.wrong}".',
            variable=swap.frame,
            wrong=swap.wrong,
            right=swap.right,
            prompt=[*told, _said("user", f"Fill in what holds now: {swap.frame}")],
            chosen=[_said("assistant", swap.right)],
            rejected=[_said("assistant", swap.wrong)],
        )
    if correction.depth >= Depth.REPAIR:
        steps = [f'Believed: "{wrong}"', f'Was told: "{right}"', "Retired the earlier statement and kept the later."]
        text = " ".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        yield record(TrainingTier.D3, text, steps=steps, messages=[*prompt, *chosen])


def changeable_facts(corrections: Sequence[Correction]) -> Iterator[TrainingRecord]:
    """Yield a D4 for each fact that has been replaced more than once, with its values left out."""
    frames: dict[str, list[Correction]] = {}
    for correction in corrections:
        if correction.verified and (swap := substitution(correction.wrong, correction.right)):
            frames.setdefault(re.sub(r"\S{0,30}\d\S{0,30}", "[value]", swap.frame), []).append(correction)
    for frame, changed in frames.items():
        if len(changed) > 1:
            sources = tuple(dict.fromkeys(id for correction in changed for id in correction.sources))
            yield TrainingRecord(
                id=f"{sources[0]}-{TrainingTier.D4}",
                tier=TrainingTier.D4,
                at=max(correction.at for correction in changed),
                text=f'"{frame}" keeps changing. Check it with the user before relying on it.',
                sources=sources,
                data={"condition": frame, "seen": len(changed)},
            )


def _words(statement: str) -> list[str]:
    words = [word.strip(".,!;") for word in _PREAMBLE.sub("", statement.strip()).split()]
    return [word for word in words if word and word.casefold() not in _NOW]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a.casefold() != b.casefold()), len(pairs))


def _said(role: str, text: str) -> dict[str, str]:
    return {"role": role, "content": text}
