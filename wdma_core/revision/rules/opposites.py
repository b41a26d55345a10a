"""One claim denies the other, in so many words or by naming a state that shuts the other out."""

from wdma_core.revision.rules.likeness import SIGNALS, all_words, differs, narrows, same_subject
from wdma_core.revision.rules.model import Relation, Said, Verdict, changed
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import CHANGE
from wdma_core.text.lexicon.entries import entry

# Of each line, a thing is in one state at a time. Words joined by "/" are the same state.
_STATES = """
single engaged/engage married/marry divorced/divorce separated widowed
vegan vegetarian pescatarian omnivore carnivore
open/reopen closed/close resolved/resolve/fixed/fix pending/waiting merged/merge blocked done/complete/completed
pending/processing packed/pack shipped/ship/dispatch delivered/deliver/arrive cancelled/cancel refunded/refund
pending approved/approve/accept rejected/reject/deny/decline
up/available/online/restore/healthy/working down/offline/broken/unavailable
on/enabled/enable/active/activate off/disabled/disable/inactive/deactivate/suspend
failing/fail/red passing/pass/green
paid/pay unpaid/overdue/outstanding
"""
_PLACES = [
    (word, (line, state))
    for line, states in enumerate(_STATES.split("\n"))
    for state, words in enumerate(states.split())
    for word in words.split("/")
]
_STATE_OF = {word: {place for other, place in _PLACES if other == word} for word, _ in _PLACES}

_AVOIDS = {
    "vegan": {"meat", "seafood", "dairy"},
    "vegetarian": {"meat", "seafood"},
    "pescatarian": {"meat"},
    "teetotal": {"alcohol"},
    "sober": {"alcohol"},
}
# A state, and the verb and word of what ends it.
_ENDED_BY = {
    "pregnant": ("give", "birth"),
    "unemployed": ("work", ""),
    "jobless": ("work", ""),
    "retired": ("work", ""),
}


def opposite(old: Said, new: Said) -> Verdict | None:
    """Find that the two claims cannot both be true now."""
    before, after = old.claim, new.claim
    if before.mood is not Mood.ASSERTED or after.mood is not Mood.ASSERTED or after.has(Cue.PASSING):
        return None
    if before.verb == after.verb == "like":
        return None
    if not before.is_state:
        return None
    return _denial(before, after) or _other_state(before, after) or _other_diet(before, after)


def _denial(before: Claim, after: Claim) -> Verdict | None:
    """Find the same words once with "not", "no longer" or "used to" and once without."""
    if before.denies == after.denies or not same_subject(before.subject, after.subject):
        return None
    if not (after.is_state or after.has(Cue.FORMER | Cue.ENDED)) or (after.has(Cue.FORMER) and after.has(Cue.NEGATED)):
        return None
    denial, assertion = (after, before) if after.denies else (before, after)
    is_light = {before.verb, after.verb} <= {"be", "do", "have", "use", "take", "follow"} and after.has(Cue.ENDED)
    denied = denial.words - denial.subject.words
    if (before.verb != after.verb and not (is_light and denied)) or not denial.when <= assertion.when:
        return None
    if not denied <= assertion.words and not _denies_kind(denial, assertion):
        return None
    if any(not any(map(amount.agrees_with, assertion.amounts)) for amount in denial.amounts if amount.kind != "date"):
        return None
    points_elsewhere = (
        any(phrase.text or phrase.words for phrase in denial.phrases) and denial.phrases != assertion.phrases
    )
    if not denied and (points_elsewhere or denial.verb in ("be", "have", "do", "know", "think", "mind", "care")):
        return None
    return _denial_verdict(before, after, is_whole=denied == assertion.words - assertion.subject.words)


def _denies_kind(denial: Claim, assertion: Claim) -> bool:
    thing = denial.phrase("")
    return thing is not None and any(thing.text in phrase.kinds for phrase in assertion.phrases)


def _denial_verdict(before: Claim, after: Claim, *, is_whole: bool) -> Verdict | None:
    if after.has(Cue.ENDED | Cue.FORMER):
        return Verdict(Relation.ENDING)
    if after.denies and after.tense is Tense.PERFECT:
        return changed(after, is_sure=False) if is_whole else None
    return changed(after, is_sure=after.has(SIGNALS) or (is_whole and after.tense is before.tense))


def _states(claim: Claim) -> tuple[Phrase, set[str]]:
    """The thing that a claim gives a state to, and the words that may name the state."""
    first = claim.phrases[0] if claim.phrases else None
    if claim.verb == "be" and first and first.text == "stock":
        return claim.subject, {"available" if first.role == "in" else "unavailable"}
    if claim.verb in ("be", CHANGE, "go"):
        words = {first.text.rpartition(" ")[2]} if first and first.role in ("", "to") else set()
        return claim.subject, words | (
            set(claim.particles) if not first or first.role not in claim.particles else set()
        )
    if claim.verb in ("turn", "switch") and first:
        return first, {first.role, *claim.particles}
    if first and not first.role and not claim.has(Cue.PASSIVE):
        return (first, {claim.verb}) if claim.tense is not Tense.PRESENT else (Phrase(), set())
    return claim.subject, {claim.verb}


def _other_state(before: Claim, after: Claim) -> Verdict | None:
    if before.denies or after.denies or after.tense is Tense.FUTURE:
        return None
    (thing, olds), (same, news) = _states(before), _states(after)
    if not same_subject(thing, same) and not (narrows(thing, same) and same.determiner in ("the", "my")):
        return None
    if after.tense is Tense.PAST and after.verb == "be" and not after.has(Cue.CHANGED):
        return None
    enders = (_ENDED_BY[word] for word in olds if word in _ENDED_BY)
    if any(verb == after.verb and word in {"", *after.words} for verb, word in enders):
        return Verdict(Relation.ENDING)
    extra = (all_words(before) - thing.words, all_words(after) - same.words)
    is_elsewhere = any(
        a.role == b.role != "" and differs(a, b) for a in before.phrases for b in after.phrases if a.determiner
    )
    if is_elsewhere or (len(extra[0] - extra[1]) > 2 and len(extra[1] - extra[0]) > 2):
        return None
    if not any(_exclude(first, second) for first in olds for second in news):
        return None
    is_limited = bool(before.amounts or before.when) and before.amounts != after.amounts
    return None if is_limited else changed(after, is_sure=thing.words == same.words)


def _exclude(first: str, second: str) -> bool:
    places = _STATE_OF.get(first, set()), _STATE_OF.get(second, set())
    if first == second or not first or not second or places[0] & places[1]:
        return False
    if {line for line, _ in places[0]} & {line for line, _ in places[1]}:
        return True
    return entry(second).lemma in entry(first).opposites or second in entry(first).opposites


def _other_diet(before: Claim, after: Claim) -> Verdict | None:
    if not after.is_state or before.denies or after.denies or not same_subject(before.subject, after.subject):
        return None
    for diet, meal in ((before, after), (after, before)):
        avoided = set().union(*(_AVOIDS.get(word, set()) for word in _states(diet)[1]))
        eaten = [phrase for phrase in meal.phrases if not phrase.role]
        if meal.verb in ("eat", "drink") and any(phrase.kinds & avoided and len(phrase.words) == 1 for phrase in eaten):
            return changed(after, is_sure=after.has(SIGNALS))
    return None
