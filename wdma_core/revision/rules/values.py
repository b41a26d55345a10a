"""The same attribute with another value: "I live in Berlin", and later "I live in Lisbon"."""

from enum import Enum, auto

from wdma_core.revision.rules.likeness import (
    SIGNALS,
    comparable,
    differs,
    is_elsewhere,
    is_particular,
    narrows,
    same_kind,
    same_subject,
)
from wdma_core.revision.rules.model import Relation, Said, Verdict, changed
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import is_person
from wdma_core.text.lexicon.entries import entry, keys_of


class _Values(Enum):
    """How many values an attribute has at a time."""

    ONE = auto()
    MOSTLY_ONE = auto()
    UNKNOWN = auto()
    MANY = auto()


# A verb and the preposition of its value.
_ONE = frozenset(
    "live:in live:at live:on work:at bear:in die:in marry:to engage:to report:to call: major:in locate:in locate:at "
    "base:in headquarter:in found:in assign:to date:".split()
)
_MOSTLY_ONE = frozenset(
    "stay:at drive: bank:with study:at attend: host:on write:in build:with keep:in keep:under store:in prefer: "
    "live:with run:in run:on deploy:to deploy:on pay:by ship:to own:by manage:by lead:by "
    "hang:above hang:in park:in".split()
)
_MANY = frozenset(
    "like have know speak support play visit include contain offer accept allow sell ship collect grow teach need want "
    "depend follow watch read learn make cook recommend understand serve save look invest donate volunteer work".split()
)
_HELD_BY_ONE = frozenset("lead have manage run head chair maintain handle".split())
_OFTEN_SEVERAL = "sister brother son daughter child dog cat server"
_SEVERAL_VALUES = "hobby interest skill allergy goal problem issue concern option example thing feature question friend"
_PRAISE = "great good keen avid terrible bad big huge decent amateur volunteer aspiring certified qualified trained"
_WHERE = frozenset(("in", "at", "on", "under", "above", "behind", "inside", "near", "beside"))
_LONGEST_VALUE = 8
_GOES_ON = frozenset("is was are were has have in by to for at with".split())
_FUNCTION_WORDS = frozenset(("of", "in", "by", "to", "for", "at", "with", "is", "was"))


def other_value(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim fills the same place with something else."""
    before, after = old.claim, new.claim
    if before.denies or after.denies or after.has(Cue.ADDS) or not _both_hold(before, after):
        return None
    if not same_subject(before.subject, after.subject):
        is_short = after.has(SIGNALS) and is_particular(after.subject) and narrows(before.subject, after.subject)
        if not is_short or is_person(before.subject):
            return _other_holder(before, after)
    if before.verb != after.verb or (slot := _differing_slot(before, after)) is None:
        return None
    first, second = slot
    if not differs(first, second) or ("named place" in first.kinds | second.kinds and not is_elsewhere(first, second)):
        return None
    return _verdict(before, after, first, second)


def _both_hold(before: Claim, after: Claim) -> bool:
    if before.when and after.when and not before.when & after.when and not after.has(SIGNALS):
        return False
    if after.mood is Mood.REQUEST or before.mood is Mood.REQUEST:
        return after.has(SIGNALS) and Mood.UNREAL not in (before.mood, after.mood)
    if before.is_state and after.is_state:
        is_experience = before.tense is Tense.PERFECT and not before.has(Cue.CHANGED | Cue.ONGOING)
        is_ahead = after.tense is Tense.FUTURE or (
            after.has(Cue.ONGOING) and after.has(Cue.CHANGED) and after.verb == "live" and after.tense is Tense.PRESENT
        )
        return not (is_experience and before.verb not in ("live", "work")) and (not is_ahead or after.verb == "be")
    are_events = before.mood is after.mood is Mood.ASSERTED and before.tense is after.tense is Tense.PAST
    return are_events and (after.has(Cue.CORRECTS) or before.verb in ("bear", "die", "found"))


def _differing_slot(before: Claim, after: Claim) -> tuple[Phrase, Phrase] | None:
    """The one place that the claims fill differently, if they agree wherever else both say something."""
    found = []
    seconds = [phrase for phrase in after.phrases if phrase.words]
    for first in (phrase for phrase in before.phrases if phrase.words):
        if any(first.words == second.words for second in seconds):
            continue
        rivals = [second for second in seconds if _same_role(before, first, second)]
        rivals = [second for second in rivals if not any(second.words == own.words for own in before.phrases)]
        if rivals:
            second = next((rival for rival in rivals if comparable(first, rival)), rivals[0])
            seconds.remove(second)
            found.append((first, second))
    if (
        found
        and f"{before.verb}:{found[0][0].role}" not in _ONE
        and _purpose(before, after)
        and _purpose(after, before)
    ):
        return None
    if len(found) > 1 and f"{before.verb}:{found[0][0].role}" in _ONE:
        return found[0]
    return found[0] if len(found) == 1 else None


def _purpose(claim: Claim, other: Claim) -> bool:
    """Whether a claim is limited to a use that the other does not speak of: "at work", "for side projects"."""
    return any(p.role in ("for", "at") and p.words and p.words.isdisjoint(other.words) for p in claim.phrases[1:])


def _same_role(before: Claim, first: Phrase, second: Phrase) -> bool:
    if first.role in _WHERE and second.role in _WHERE and not (first.names and second.names and before.verb != "live"):
        return first.role == second.role or before.verb in ("live", "be", "keep", "store", "hang")
    return first.role == second.role != ","


def _verdict(before: Claim, after: Claim, first: Phrase, second: Phrase) -> Verdict | None:
    values = _how_many(before, after, first, second)
    if values is _Values.ONE:
        is_ambiguous = before.subject.head in keys_of(_OFTEN_SEVERAL) and not before.subject.names
        is_history = before.tense is Tense.PAST and not before.has(Cue.CHANGED)
        return changed(after, is_sure=after.has(SIGNALS) or not (is_ambiguous or is_history))
    if not (
        comparable(first, second)
        or f"{after.verb}:{first.role}" in _ONE
        or (after.verb == "prefer" and len(first.words | second.words) <= 4)
    ):
        return None
    is_replacing = after.has(Cue.INSTEAD)
    if values is _Values.MOSTLY_ONE:
        return (
            changed(after, is_sure=after.has(SIGNALS))
            if after.has(SIGNALS) or same_kind(first, second) or first.names
            else None
        )
    if is_replacing:
        return changed(after, is_sure=values is _Values.UNKNOWN or same_kind(first, second))
    if values is _Values.MANY:
        return None
    shares_more = bool(before.words & after.words - first.words - before.subject.words)
    if after.has(Cue.NOW | Cue.CORRECTS) and (same_kind(first, second) or shares_more or first.role):
        return changed(after, is_sure=shares_more or "product" in first.kinds or not before.is_mine)
    return changed(after, is_sure=False) if shares_more and "product" in first.kinds & second.kinds else None


def _how_many(before: Claim, after: Claim, first: Phrase, second: Phrase) -> _Values:
    attribute = f"{before.verb}:{first.role}"
    if before.verb == "be":
        return _how_many_to_be(before, after, first, second)
    if attribute in _ONE:
        is_alike = comparable(first, second) and (bool(first.names) or same_kind(first, second))
        return _Values.ONE if is_alike else _Values.MOSTLY_ONE if after.has(SIGNALS) else _Values.MANY
    if attribute in _MOSTLY_ONE and not (attribute == "ship:to" and before.mood is Mood.ASSERTED):
        return _Values.MOSTLY_ONE
    return _Values.MANY if before.verb in _MANY else _Values.UNKNOWN


def _how_many_to_be(before: Claim, after: Claim, first: Phrase, second: Phrase) -> _Values:
    subject = before.subject
    if subject.head in keys_of(_SEVERAL_VALUES) and not after.has(SIGNALS):
        return _Values.MANY
    if first.role:
        if is_person(subject):
            return _Values.MOSTLY_ONE if first.head == second.head and after.has(SIGNALS) else _Values.MANY
        return (
            _Values.ONE
            if first.role in _WHERE | {"with"} and comparable(first, second) and (after.has(SIGNALS) or first.names)
            else _Values.UNKNOWN
        )
    if first.determiner == "a" or (is_person(subject) and not first.names):
        are_jobs = "job" in first.kinds & second.kinds and not (first.words | second.words) & keys_of(_PRAISE)
        is_rank = first.head == second.head and after.has(SIGNALS) and first.head not in keys_of("fan member")
        return _Values.MOSTLY_ONE if are_jobs or is_rank else _Values.MANY
    if subject.words & keys_of("favorite preferred default major") or (
        first.names and second.names and not before.is_mine
    ):
        return _Values.ONE
    if first.is_quality or second.is_quality:
        return _Values.MOSTLY_ONE if same_kind(first, second) else _Values.MANY
    return _Values.MOSTLY_ONE if subject.determiner in ("my", "the") else _Values.MANY


def _other_holder(before: Claim, after: Claim) -> Verdict | None:
    """Find that a post has passed to somebody else: "Mira leads the team", then "Dev leads the team now"."""
    if not (before.subject.names and after.subject.names and after.has(SIGNALS)) or before.verb != after.verb:
        return None
    if not before.phrases or [p.words for p in before.phrases] != [p.words for p in after.phrases]:
        return None
    post = before.phrases[0]
    is_post = before.verb == "be" and (
        (post.determiner == "the" and not post.role) or post.text in ("call", "charge", "duty")
    )
    if is_post or (before.verb in _HELD_BY_ONE and post.determiner in ("the", "my")):
        return changed(after, is_sure=differs(before.subject, after.subject))
    return None


def same_frame(old: tuple[str, ...], new: tuple[str, ...]) -> Verdict | None:
    """Find two sentences that agree word for word up to their last phrase, whatever their grammar."""
    same = next((n for n, (first, second) in enumerate(zip(old, new, strict=False)) if first != second), 0)
    content = sum(bool(entry(word).noun) for word in old[:same])
    rests = set(old[same:]), set(new[same:])
    if max(map(len, rests)) > _LONGEST_VALUE or rests[0] & rests[1] & _GOES_ON:
        return None
    if same < 3 or not content or not _FUNCTION_WORDS.intersection(old[max(0, same - 3) : same]):
        return None
    return Verdict(Relation.PARALLEL, is_sure=False)
