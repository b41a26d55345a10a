"""Compare two messages sentence by sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from wdma_core.revision.rules.endings import ending
from wdma_core.revision.rules.figures import other_figure
from wdma_core.revision.rules.model import Relation, Said, Verdict
from wdma_core.revision.rules.named import moved_on
from wdma_core.revision.rules.nearby import nearby_figure
from wdma_core.revision.rules.opposites import opposite
from wdma_core.revision.rules.restatements import restatement
from wdma_core.revision.rules.switches import switch
from wdma_core.revision.rules.tastes import other_taste
from wdma_core.revision.rules.values import other_value, same_frame
from wdma_core.text.claims.model import Claim, Cue, Mood, Reading, Sentence
from wdma_core.text.claims.parser import topics_of

_RULES = (other_taste, opposite, ending, switch, other_figure, other_value, moved_on)
_MOODS = frozenset("think feel wonder realize happy glad excited eager curious sure confident proud".split())
_TERSE = 18


class Finding(NamedTuple):
    """How a sentence of the later message relates to one of the earlier. A span of None is the whole message."""

    old: tuple[int, int] | None
    new: tuple[int, int] | None
    relation: Relation
    is_sure: bool
    is_hedged: bool = False


def compare(old: Reading, new: Reading, *, same_speaker: bool = True) -> list[Finding]:
    """Return a finding for each sentence of `old` that `new` bears on."""
    if same_speaker and (relation := restatement(old, new)):
        return [Finding(None, None, relation, is_sure=True)]
    findings = []
    for first in old.sentences:
        found = [finding for second in new.sentences for finding in _between(first, second, old, new, same_speaker)]
        if found:
            findings.append(max(found, key=_strength))
    return findings


def _between(first: Sentence, second: Sentence, old: Reading, new: Reading, same_speaker: bool) -> Iterator[Finding]:
    # A short message is about one thing, so a hint is enough. A chatty one must name what it changes.
    are_terse = max(old.length, new.length) <= _TERSE
    if first.wording == second.wording or not (are_terse or first.topics & second.topics):
        return
    hits: list[tuple[Claim, Claim, Verdict]] = []
    for before in first.claims:
        for after in second.claims:
            is_comparable = same_speaker or not (_is_personal(before) or _is_personal(after))
            if is_comparable and (are_terse or _share_a_topic(before, after, first, second)):
                verdicts = (rule(Said(before, first, old), Said(after, second, new)) for rule in _RULES)
                hits += [(before, after, verdict) for verdict in [next(filter(None, verdicts), None)] if verdict]
    # A sentence is never cut, so one that also says something still true is disputed, and not hidden.
    says_more = bool(hits) and any(_stands_apart(claim, hits, new) for claim in first.claims)
    for _, after, verdict in hits:
        is_sure = verdict.is_sure and not says_more and not after.has(Cue.GUESSED)
        yield Finding(first.span, second.span, verdict.relation, is_sure, after.has(Cue.HEDGED))
    if not hits and same_speaker and (loose := nearby_figure(first, second, old, new)):
        is_sure = loose.is_sure and says_one_thing(first)
        yield Finding(first.span, second.span, loose.relation if is_sure else Relation.OTHER_FIGURE, is_sure)
    elif not hits and same_speaker and (parallel := same_frame(first.wording, second.wording)):
        yield Finding(first.span, second.span, *parallel)


def _share_a_topic(before: Claim, after: Claim, first: Sentence, second: Sentence) -> bool:
    return bool(before.words & second.words or after.words & first.words or topics_of(before) & topics_of(after))


def says_one_thing(sentence: Sentence) -> bool:
    """Tell whether a sentence has at most one state, so that hiding it hides nothing else."""
    return (
        sum(claim.is_state and not claim.has(Cue.DERIVED) and claim.verb not in _MOODS for claim in sentence.claims)
        <= 1
    )


def _is_personal(claim: Claim) -> bool:
    """Whether a claim means something else in another person's mouth."""
    return not claim.subject.names or claim.subject.determiner == "my"


def _stands_apart(claim: Claim, hits: list[tuple[Claim, Claim, Verdict]], new: Reading) -> bool:
    if not claim.is_state or claim.mood is not Mood.ASSERTED or claim.has(Cue.DERIVED):
        return False
    affected = frozenset().union(*(before.words for before, _, _ in hits))
    if any(before is claim for before, _, _ in hits):
        # "I like figs and plums" keeps its plums when the figs go.
        roles = [phrase.role for phrase in claim.phrases if phrase.words]
        listed = [phrase for phrase in claim.phrases if phrase.words and roles.count(phrase.role) > 1]
        return claim.verb != "be" and any(phrase.words.isdisjoint(new.rarity) for phrase in listed)
    is_own_matter = claim.is_mine or claim.subject.determiner == "my" or claim.subject.names or claim.amounts
    is_a_mood = claim.verb in _MOODS or (claim.verb == "be" and bool(claim.phrases) and claim.phrases[0].text in _MOODS)
    return (
        bool(is_own_matter)
        and not is_a_mood
        and bool(claim.words)
        and claim.words.isdisjoint(affected | new.rarity.keys())
    )


def _strength(finding: Finding) -> tuple[bool, bool, bool]:
    return finding.relation is not Relation.PARALLEL, finding.is_sure, not finding.is_hedged
