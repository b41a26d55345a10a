"""Revise statements that are not in English: by the multilingual judge where it can read them, and else not at all.

A pair that may be a change, and is not judged to be one, is only put in order, so that the later comes first.
"""

import math
import re
from collections.abc import Iterator, Sequence

from wdma_core.conversation import news
from wdma_core.conversation.acts import reads_as_english
from wdma_core.kernel.runtime import Runtime
from wdma_core.models.multilingual.changes import Change, change, shared_words
from wdma_core.models.reader import Reading
from wdma_core.policy.revision import RevisionPolicy
from wdma_core.records.roles import CHATTER, Role
from wdma_core.revision.findings import Finding, Relation
from wdma_core.revision.pairing import Pair
from wdma_core.text.languages import TAUGHT, is_foreign, key_terms, language_of

_LEAST_AFFINITY = 0.25
# Alone, the judge makes too much of any word of change, and of two sentences of one build. So its log odds are weighed
# with those that the later reports a change at all, and with how near the matters are.
_OF_THE_JUDGE, _SUREST_JUDGE = 0.46, 5.0
_OF_NEWS, _PLAINEST_NEWS = 0.7, 2.0
_PER_AFFINITY, _MOST_AFFINITY, _OF_A_SHARED_WORD = 2.7, 0.8, 2.0
_AMONG_FEW, _IN_A_CROWD = -4.25, -4.55
_TINY = 1e-6
_MAY_BE_A_CHANGE = 0.4
_MOST_ORDERED = 2
_SHARED_KEY_TERMS, _SHARED_TERMS = 0.25, 0.5  # the second is for languages whose function words are not listed
_JOINT = re.compile(r"[,;，、；]|\b(?:und|aber|y|pero|et|mais|e|mas)\b")


def judge_can_read(runtime: Runtime, text: str) -> bool:
    """Tell whether one of this store's local judges can read a text."""
    return reads_as_english(text) or (runtime.is_multilingual and language_of(text) in TAUGHT)


def findings_in(runtime: Runtime, pairs: Sequence[Pair], policy: RevisionPolicy, *, in_a_crowd: bool) -> list[Finding]:
    """Judge the likeliest of some pairs that are not all English. A model runs, so hold no lock."""
    stating = (pair for pair in pairs if pair.old.role not in CHATTER and pair.new.role is not Role.PLEASANTRY)
    likely = sorted(stating, key=lambda pair: -pair.affinity)[: policy.candidates]
    if runtime.reader and runtime.reader.is_multilingual:
        prior = _IN_A_CROWD if in_a_crowd else _AMONG_FEW
        found = list(_judged(runtime, Reading(runtime.reader), likely, policy, prior))
    else:
        found = [Finding(pair, Relation.PARALLEL) for pair in likely if _shares_words(pair)]
    ordered = [each for each in found if each.relation is Relation.PARALLEL]
    return [each for each in found if each.relation is not Relation.PARALLEL] + ordered[:_MOST_ORDERED]


def _judged(
    runtime: Runtime, reading: Reading, pairs: Sequence[Pair], policy: RevisionPolicy, prior: float
) -> Iterator[Finding]:
    for pair in (each for each in pairs if each.affinity >= _LEAST_AFFINITY):
        if _is_repeated(pair):
            continue
        alone = change(reading, *pair.texts)
        chances = _weighed(alone, pair, reading, prior)
        if 1 - chances.holds >= policy.model_disputes and _is_readable(runtime, pair):
            is_sure = _is_sure(pair, chances, policy)
            yield Finding(pair, Relation.CHANGE if is_sure else Relation.CONFLICT, 1 - chances.holds, is_sure)
        elif 1 - min(chances.holds, alone.holds) >= _MAY_BE_A_CHANGE:
            yield Finding(pair, Relation.PARALLEL)


def _weighed(alone: Change, pair: Pair, reading: Reading, prior: float) -> Change:
    """Join the judge's opinion with the other evidence. A later instruction need not say that it is a change."""
    outdates = alone.ends + alone.clashes + _TINY
    is_news = _PLAINEST_NEWS if pair.is_of_instructions else news.change_odds(pair.new.statement.text, reading)
    odds = math.exp(
        prior
        + _OF_THE_JUDGE * min(math.log(outdates / (alone.holds + _TINY)), _SUREST_JUDGE)
        + _OF_NEWS * min(is_news, _PLAINEST_NEWS)
        + _PER_AFFINITY * min(pair.affinity, _MOST_AFFINITY)
        + _OF_A_SHARED_WORD * any(shared_words(*pair.texts))
    )
    chance = odds / (1 + odds)
    return Change(1 - chance, chance * alone.ends / outdates, chance * alone.clashes / outdates)


def _is_readable(runtime: Runtime, pair: Pair) -> bool:
    """A terse sentence may give no sign of its language. It is then taken to be in that of the other."""
    told = [text for text in pair.texts if is_foreign(text)]
    return bool(told) and all(judge_can_read(runtime, text) for text in told)


def _is_repeated(pair: Pair) -> bool:
    old, new = (re.findall(r"\w+", text.casefold()) for text in pair.texts)
    return old == new


def _is_sure(pair: Pair, chances: Change, policy: RevisionPolicy) -> bool:
    """A sentence with several clauses is not cut apart, so to hide it could hide a true fact."""
    is_one_fact = _JOINT.search(pair.old.statement.words) is None
    return pair.is_of_instructions or (is_one_fact and chances.ends >= policy.model_supersedes)


def _shares_words(pair: Pair) -> bool:
    old, new = (set(key_terms(text)) for text in pair.texts)
    least = _SHARED_KEY_TERMS if language_of(pair.old.statement.text) else _SHARED_TERMS
    return not _is_repeated(pair) and len(old & new) >= max(1, least * min(len(old), len(new)))
