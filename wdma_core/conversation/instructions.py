"""Tell whether a sentence sets or lifts a standing instruction. A false one would stand in every prompt."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from wdma_core.conversation.classifier import words_of
from wdma_core.models import judge, linear
from wdma_core.records.base import Vectors
from wdma_core.records.roles import DIRECTING, Role
from wdma_core.text.languages import word_count

Chances = dict[Role, float]

FILE = Path(__file__).with_name("instructions.npz")
MAY_DIRECT = 0.05
_DIRECTS, _DIRECTS_IF_PINNED, _DIRECTS_UNCONFIRMED = 0.6, 0.3, 0.6
_JOINT = re.compile(r"[,;:] +(?:(?:so|but|and) +)?| +(?:so|but|because|since|[-–—]) +", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:it|that|this|them)\b", re.IGNORECASE)
_FEWEST_WORDS, _MOST_JOINTS = 3, 3


def confirmed(words: str, classify: Callable[[str], Chances], chances: Chances, *, is_pinned: bool) -> Role | None:
    """Return the role of an English sentence that the classifier suspects, if the judge bears it out."""
    if not (is_pinned or suspicion(chances) >= MAY_DIRECT) or sum(map(str.isalpha, words_of(words))) < 2:
        return None
    signs, kinds = evidence(words, classify, chances)
    if linear.chances(signs, linear.shipped(FILE)["weights"]) < (_DIRECTS_IF_PINNED if is_pinned else _DIRECTS):
        return None
    return DIRECTING[int(kinds.argmax())]


def unconfirmed(words: str, chances: Chances, *, is_pinned: bool) -> Role | None:
    """Return the role of a sentence that the judge cannot read, if the classifier is sure enough."""
    is_sure = suspicion(chances) >= (_DIRECTS_IF_PINNED if is_pinned else _DIRECTS_UNCONFIRMED)
    return max(DIRECTING, key=chances.__getitem__) if is_sure and word_count(words) > 1 else None


def evidence(words: str, classify: Callable[[str], Chances], chances: Chances) -> tuple[Vectors, Vectors]:
    """Return what both models say of a sentence and of its likeliest part, and their votes on its kind.

    The judge overlooks an instruction that comes with its reason, and a part alone may have lost its "just this once".
    """
    parts = {part: classify(part) for part in _parts(words)}
    part = max(parts, key=lambda each: suspicion(parts[each]), default=words)
    part, of_part = (part, parts[part]) if parts and suspicion(parts[part]) >= 0.5 else (words, chances)
    votes = np.array(
        [*([each[role] for role in DIRECTING] for each in (chances, of_part)), *map(judge.instructing, (words, part))]
    )
    return np.array([linear.log_odds(total) for total in votes.sum(axis=1)], np.float32), votes[[0, 2]].sum(axis=0)


def suspicion(chances: Chances) -> float:
    """Return the chance that a sentence is an instruction of any sort."""
    return sum(chances[role] for role in DIRECTING)


def points_back(words: str) -> bool:
    """Tell whether an instruction may only make a rule of the sentence before, as "Do that every time" does."""
    return _POINTS_BACK.search(words) is not None


def pointed_at(role: Role, chances: Chances) -> Role | None:
    """Return the role that a sentence has together with an instruction that points back to it, if they are one."""
    if role in DIRECTING:
        return role if role is Role.CONDITIONAL else None
    return Role.INSTRUCTION if suspicion(chances) >= 0.5 else None


def _parts(words: str) -> Iterator[str]:
    """Yield what stands before and after each joint of a sentence."""
    for joint in islice(_JOINT.finditer(words), _MOST_JOINTS):
        sides = words[: joint.start()], words[joint.end() :]
        yield from (side for side in sides if word_count(side) >= _FEWEST_WORDS)
