"""Ask the models about pairs of statements, and say what their answers amount to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from wdma_core.models import judge
from wdma_core.policy.revision import RevisionPolicy
from wdma_core.records.revision import Span
from wdma_core.records.roles import CHATTER, DIRECTING, Role
from wdma_core.revision import odds
from wdma_core.revision.pairing import CROWD, Pair, Side
from wdma_core.revision.statements import Statement
from wdma_core.text.dates import mentioned_periods
from wdma_core.text.facts import facts_of
from wdma_core.text.terms import terms_of

_AFFINITY_WEIGHT = 8
_RESTATES = 0.7
_SAME_MATTER_ODDS = 16  # whoever says a thing again with another value is seldom adding to it
_AFTERTHOUGHT_ODDS = 20  # the judge cannot see that "it" follows at once, and so can mean nothing else
_AFTERTHOUGHT = re.compile(r"(?i)(?:\w+,? ){1,2}it(?:['’]?s| is| was) \S+(?: \S+)?")
_QUESTION = re.compile(r"(?i)(?:wh\w+|how|can|could|would|should|will|do|does|did|is|are|am) [^,;]*\?")
_MOST_PARALLEL, _OF_ONE_SHAPE = 4, 2
_ELLIPTICAL = 3  # terms
_WITHIN_A_NAME = frozenset({"of", "the", "and"})
_SHORTEST_FRAME, _BARE_VALUE, _LONGEST_VALUE = 3, 2, 8  # words


class _Bars(NamedTuple):
    """What a pair needs in order to be looked at more closely."""

    affinity: float
    evidence: float
    """The log odds, by the screen and the affinity together, from which the judge is asked."""
    patience: int
    idle: tuple[Role, ...]
    """The roles of a later sentence that is taken to outdate nothing."""


_AMONG_FEW = _Bars(affinity=0.0, evidence=-5.0, patience=2, idle=())
_IN_A_CROWD = _Bars(affinity=0.25, evidence=1.0, patience=1, idle=CHATTER)


class Relation(StrEnum):
    """How a later statement relates to an earlier one. Marks store these names."""

    RESTATEMENT = auto()
    REFINEMENT = auto()
    """It says all that the earlier says, and more."""
    PARALLEL = auto()
    """It has the same words with another value, and both may hold."""
    CONFLICT = auto()
    CHANGE = auto()
    CORRECTION = auto()


class Finding(NamedTuple):
    """What one statement does to another."""

    pair: Pair
    relation: Relation
    chance: float = 1.0
    is_sure: bool = True


def findings_in(pairs: Sequence[Pair], policy: RevisionPolicy, beliefs: int) -> list[Finding]:
    """Judge the most suspect pairs first, for as long as that finds anything. The models run, so hold no lock."""
    bars, crowd = _IN_A_CROWD if beliefs > CROWD else _AMONG_FEW, odds.Crowd(beliefs, pairs)
    likely = _varied([pair for pair in pairs if _is_likely(pair, bars)])
    directing = (pair for pair in pairs if pair.is_of_instructions and pair.affinity >= _IN_A_CROWD.affinity)
    found = [finding for pair in directing for finding in judged(pair, policy, crowd)]
    outdated: set[tuple[str, Span, str]] = set()
    patience = policy.model_candidates + bars.patience
    compatible: set[tuple[str, ...]] = set()
    for pair in _suspects(likely[: policy.candidates], bars.evidence):
        both = pair.old.record.id, pair.old.statement.span, pair.new.record.id
        if len(compatible) < patience and both not in outdated and _shape(pair) not in compatible:
            found += (latest := judged(pair, policy, crowd))
            compatible |= set() if latest else {_shape(pair)}
            if any(each.is_sure for each in latest):
                outdated.add(both)
    marked = {(each.pair.old.record.id, each.pair.new.record.id) for each in found}
    others = (pair for pair in likely[:_MOST_PARALLEL] if (pair.old.record.id, pair.new.record.id) not in marked)
    return found + [Finding(pair, Relation.PARALLEL) for pair in others if _has_one_frame(pair, _LONGEST_VALUE)]


def judged(pair: Pair, policy: RevisionPolicy, crowd: odds.Crowd) -> list[Finding]:
    """Return what the judge makes of a pair. Of a sentence with several facts, each is judged alone."""
    if _wording(pair.old.statement) == _wording(pair.new.statement):
        return [Finding(pair, _covering(pair))] * _may_restate(pair)
    chances = judge.chances(*pair.texts)
    if _is_plainly_one_matter(pair):
        chances, leniency = chances.weighed(_SAME_MATTER_ODDS), 1.0
    else:
        chances, leniency = chances.weighed(odds.factor(pair, chances, crowd)), odds.leniency(pair, crowd)
    if chances.restates >= _RESTATES and _may_restate(pair):
        return [Finding(pair, _covering(pair), chances.restates)]
    if (whole := _outdating(pair, chances, policy, leniency)) is None:
        return _on_second_look(pair, chances, policy)
    clauses = [pair._replace(old=side) for side in _clauses(pair.old)]
    if len(clauses) < 2:
        return [whole]
    found = [each for clause in clauses if (each := _outdating(clause, judge.chances(*clause.texts), policy))]
    left = [clause for clause in clauses if all(each.pair.old is not clause.old for each in found)]
    # The reason that was given for an instruction must not stay in force without it.
    if pair.old.role in DIRECTING and found and all(sum(judge.instructing(c.old.statement.words)) < 0.5 for c in left):
        return [whole]
    if not left or not found:
        return [whole._replace(is_sure=bool(found) and all(each.is_sure for each in (whole, *found)))]
    return found


def _on_second_look(pair: Pair, chances: judge.Chances, policy: RevisionPolicy) -> list[Finding]:
    """Find a denial that shows only as it was said, a correction by its place, or a restatement the other way round."""
    old, new = pair.texts
    record, span = pair.new.record, pair.new.statement.span
    reply = record.reply_at(span)
    if reply and reply.agrees is False and not pair.old.statement.terms.isdisjoint(terms_of(reply.question)):
        as_said = judge.chances(old, f"[{reply.question}] {record.sentence(span)}")
        return [found] if (found := _outdating(pair, as_said, policy)) else []
    if pair.is_adjacent and _AFTERTHOUGHT.fullmatch(pair.new.statement.words):
        chance = chances.weighed(_AFTERTHOUGHT_ODDS).outdates
        return [Finding(pair, Relation.CORRECTION, chance, is_sure=False)] * (chance >= policy.model_disputes)
    if set(terms_of(old)) <= set(terms_of(new)) and pair.new.is_alone and _may_restate(pair):
        chance = judge.chances(new, old).restates
        return [Finding(pair, Relation.RESTATEMENT, chance)] * (chance >= _RESTATES)
    return []


def _is_likely(pair: Pair, bars: _Bars) -> bool:
    is_an_errand = pair.old.role is Role.QUESTION and not pair.old.statement.words.endswith("?")  # it can be done
    is_idle = (pair.old.role in CHATTER and not is_an_errand) or pair.new.role in bars.idle
    is_idle |= _QUESTION.fullmatch(pair.old.statement.words) is not None
    return pair.affinity >= bars.affinity and not (is_idle or pair.is_of_instructions)


def _varied(pairs: Sequence[Pair]) -> list[Pair]:
    """Order pairs by affinity. Of those that differ only in figures, all but the two closest in time go last."""
    seen: Counter[tuple[str, ...]] = Counter()
    ranked: list[tuple[bool, float, int, Pair]] = []
    for pair in sorted(pairs, key=lambda pair: (abs(pair.new.record.at - pair.old.record.at), -pair.old.record.seq)):
        seen[shape := _shape(pair)] += 1
        ranked.append((seen[shape] > _OF_ONE_SHAPE, -pair.affinity, len(ranked), pair))
    return [each[-1] for each in sorted(ranked)]


def _shape(pair: Pair) -> tuple[str, ...]:
    return tuple(re.sub(r"\d+", "0", text) for text in pair.texts)


def _suspects(pairs: Sequence[Pair], least: float) -> list[Pair]:
    screened = ((judge.suspicion(*pair.texts) + _AFFINITY_WEIGHT * pair.affinity, pair) for pair in pairs)
    return [pair for evidence, pair in sorted(screened, key=lambda each: -each[0]) if evidence >= least]


def _outdating(pair: Pair, chances: judge.Chances, policy: RevisionPolicy, leniency: float = 1.0) -> Finding | None:
    if chances.weighed(leniency).outdates < policy.model_disputes:
        return None
    # Of two instructions the later is the wish, and where only a figure differs, nothing else can be meant.
    ends = chances.ends + chances.conflicts * (chances.corrects > chances.replaces)  # a correction says which holds
    is_sure = ends >= policy.model_supersedes or pair.is_of_instructions or len(set(_shape(pair))) == 1
    if chances.corrects <= chances.replaces:
        return Finding(pair, Relation.CHANGE if is_sure else Relation.CONFLICT, chances.outdates, is_sure)
    terms = pair.new.statement.terms
    if len(terms) > _ELLIPTICAL or not terms.isdisjoint(pair.old.statement.terms):
        return Finding(pair, Relation.CORRECTION, chances.outdates, is_sure)
    # "Sorry, the 14th" can mean only what it follows, and means nothing unless that stays in the prompt.
    is_objection = pair.old.record.id in pair.new.record.revision.objects_to
    return Finding(pair, Relation.CORRECTION, chances.outdates, is_sure and is_objection) if pair.is_adjacent else None


def _clauses(side: Side) -> Iterator[Side]:
    record, (start, _) = side.record, side.statement.span
    sentence = "" if record.reply_at(side.statement.span) else record.sentence(side.statement.span)
    for left, right in facts_of(sentence):
        span: Span = start + left, start + right
        yield Side(record, Statement(span, sentence[left:right], sentence[:left].strip() or side.statement.context))


def _may_restate(pair: Pair) -> bool:
    """Tell whether the later could stand in for the earlier record. Two figures, or two dated events, are never one."""
    record, statement = pair.old
    figures = {term for term in statement.terms if any(map(str.isdigit, term))}
    is_dated = any(mentioned_periods(side.statement.words, side.record.at) for side in (pair.old, pair.new))
    is_one_day = record.at.date() == pair.new.record.at.date()
    return pair.old.is_alone and figures <= pair.new.statement.terms and (is_one_day or not is_dated)


def _covering(pair: Pair) -> Relation:
    old, new = pair.texts
    is_mutual = pair.new.is_alone and (
        _wording(pair.old.statement) == _wording(pair.new.statement) or judge.chances(new, old).restates >= _RESTATES
    )
    return Relation.RESTATEMENT if is_mutual else Relation.REFINEMENT


def _wording(statement: Statement) -> list[str]:
    return re.findall(r"[^\W_]+(?:[.,:]\d+)*|[-+$€£%<>]", statement.text.casefold())


def _is_plainly_one_matter(pair: Pair) -> bool:
    """Tell whether the later only swaps the value, answers the same question again, or objects with another figure."""
    old, new = pair.old.statement, pair.new.statement
    first, second = ([term for term in terms_of(each.words) if term != "user"] for each in (old, new))
    if pair.old.record.id in pair.new.record.revision.objects_to and pair.is_adjacent:
        return any(term.isdigit() and term not in first for term in second)
    for (record, own), other in ((pair.old, new), (pair.new, old)):
        if (reply := record.reply_at(own.span)) and len(asked := set(terms_of(reply.question))) > _BARE_VALUE:
            # An answer to "Which day ...?" need not say "day".
            return len(asked - other.terms) <= bool(re.match("(?i)wh(?:ich|at) ", reply.question))
    # One request does not take back another, and another figure may only number another thing.
    if pair.old.role in CHATTER or len(set(_shape(pair))) == 1:
        return False
    is_short = max(len(old.words.split()), len(new.words.split())) <= _LONGEST_VALUE
    return (is_short and first[:-1] == second[:-1] != []) or _has_one_frame(pair, _BARE_VALUE)


def _has_one_frame(pair: Pair, longest_value: int) -> bool:
    """Tell whether two sentences agree word for word up to their last few words, among them a word of content."""
    old, new = (side.statement.words.casefold().split() for side in (pair.old, pair.new))
    same = next((n for n, (first, second) in enumerate(zip(old, new, strict=False)) if first != second), 0)
    has_content = bool(terms_of(" ".join(old[:same])))
    # Where they meet again before the end, as in "The capital of ... is ...", it is the subject that differs.
    meet_again = set(old[same:-1]) & set(new[same:-1]) - _WITHIN_A_NAME
    return (
        same >= _SHORTEST_FRAME and has_content and not meet_again and max(len(old), len(new)) - same <= longest_value
    )
