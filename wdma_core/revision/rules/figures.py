"""Another figure for the same thing: "I have read 12 books this year", and later "that makes 19 books so far"."""

from collections.abc import Iterator

from wdma_core.revision.rules.likeness import SIGNALS, is_particular
from wdma_core.revision.rules.model import Said, Verdict, changed
from wdma_core.text.claims.model import SPEAKER, Amount, Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import CHANGE, is_person
from wdma_core.text.lexicon.entries import entry, keys_of

# How much of the two claims must be shared, and how much that must amount to in word rarity.
_LIKELY_SHARE, _SURE_SHARE = 0.55, 0.75
_LEAST_SHARED, _AMPLY_SHARED = 5, 12
_IN_SENTENCE, _IN_MESSAGE = 0.7, 0.4

_LIGHT_VERBS = frozenset(f"{CHANGE} be have do get go make put take keep come stand add set use".split()) | {""}
_ACCUMULATING = frozenset("allow support include contain accept expose offer block need require like recommend".split())
_CALENDAR = frozenset(("date", "weekday"))
_BYGONE_ROLES = frozenset(("from", "not", "by", "than", "since", "off", "after", "before"))
AIMS = "goal target aim"
RECORDS = "best highest record lowest fastest longest"
_ALIKE_KINDS = ({"pounds", "money"}, {"pounds", "weight"}, {"date", "weekday"})
_UNTYPED = frozenset(("count", "money", "position", "clock", "age", "percent", "weight", "version", "pounds", "phone"))
CONDITIONS = frozenset("morning afternoon evening night weekday weekend weeknight summer winter".split())


def other_figure(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim gives another value of the same measure."""
    before, after = old.claim, new.claim
    if not (before.amounts and after.amounts) or before.denies or after.denies:
        return None
    pairs = list(_differing(before, after))
    if not pairs or not _are_standing(before, after) or _are_apart(old, new, pairs):
        return None
    shared, left_old, left_new = _overlap(old, new, pairs)
    if after.verb == CHANGE and before.subject.words and after.subject.words > before.subject.words:
        left_old = 0  # "logs are kept for", and then "log retention was reduced to"
    is_same_frame = not left_old and not left_new and bool(before.subject.words)
    names_old_value = any(
        a.agrees_with(b) for a in before.amounts for p in after.phrases if p.role in ("from", "not") for b in p.amounts
    )
    shared += _LEAST_SHARED if names_old_value else 0
    share = (
        1.0 if is_same_frame else shared / (shared + min(left_old, left_new) + 0.15 * max(left_old, left_new) + 0.01)
    )
    if not is_same_frame and (share < _LIKELY_SHARE or shared < _LEAST_SHARED - 2 * after.has(SIGNALS)):
        return None
    is_clear = is_same_frame or (share >= _SURE_SHARE and (after.has(SIGNALS) or shared >= _AMPLY_SHARED))
    is_clear |= _has_grown(before, after, pairs[0])
    return changed(after, is_sure=is_clear and not _is_doubtful(before, after, pairs))


def _has_grown(before: Claim, after: Claim, pair: tuple[Amount, Amount]) -> bool:
    """Whether a running total has gone up, as running totals do."""
    is_running = after.tense is Tense.PERFECT and (before.tense is Tense.PERFECT or before.has(Cue.SO_FAR))
    is_same_stretch = before.when == after.when and before.subject.words == after.subject.words
    return is_running and is_same_stretch and 0 < (pair[0].number or 0) < (pair[1].number or 0)


def values_of(claim: Claim) -> list[Amount]:
    """Return the figures that a claim gives, without those it starts from or compares with."""
    is_deadline = claim.verb != CHANGE
    roles = _BYGONE_ROLES - ({"by"} if is_deadline and claim.mood is Mood.TASK else set())
    if claim.verb != CHANGE and not claim.phrase("to"):
        roles -= {"from"}
    parts = [part for part in (claim.subject, *claim.phrases) if part.role not in roles]
    # "My other two bikes" and "this one playlist" pick some out, and count nothing.
    picked = [
        a for p in parts for a in p.amounts if p.determiner == "another" or (p.determiner, a.number) == ("the", 1)
    ]
    return [amount for part in parts for amount in part.amounts if amount.kind != "count" or amount not in picked]


def _differing(before: Claim, after: Claim) -> Iterator[tuple[Amount, Amount]]:
    olds, news = values_of(before), values_of(after)
    for first in olds:
        rivals = [second for second in news if same_measure(first, second)]
        if not any(first.agrees_with(second) for second in rivals):
            yield from ((first, second) for second in rivals if not any(map(second.agrees_with, olds)))


def same_measure(first: Amount, second: Amount) -> bool:
    """Tell whether two values measure the same sort of thing."""
    if first.per and second.per and first.per != second.per:
        return False
    if first.kind == second.kind:
        is_rate = first.kind == "duration" and bool(first.per) != bool(second.per)
        return not is_rate and (
            first.unit == second.unit or (first.kind == "version" and "" in (first.unit, second.unit))
        )
    kinds = {first.kind, second.kind}
    return kinds in _ALIKE_KINDS or (
        "number" in kinds and bool(kinds & _UNTYPED) and "time" not in (first.unit, second.unit)
    )


def _stands(claim: Claim) -> bool:
    """Whether a figure holds until further notice, as opposed to belonging to one event."""
    if claim.mood is Mood.REQUEST:
        return claim.has(SIGNALS)
    is_record = claim.mood is Mood.ASSERTED and bool(claim.words & keys_of(RECORDS))
    return claim.is_state or is_record or (claim.mood is Mood.ASSERTED and claim.has(Cue.SO_FAR | Cue.NOW))


def _are_standing(before: Claim, after: Claim) -> bool:
    if before.verb in _ACCUMULATING and not after.has(Cue.CHANGED | Cue.CORRECTS):
        return False
    if _stands(before) and _stands(after):
        return not after.has(Cue.ADDS) or after.has(SIGNALS) or after.tense is Tense.PERFECT
    if before.mood is not Mood.ASSERTED or after.mood not in (Mood.ASSERTED, Mood.REQUEST) or before.has(Cue.PASSING):
        return False
    if after.verb == CHANGE or (_stands(after) and after.has(Cue.SO_FAR)):
        return True
    # Two tellings of one event: it is corrected, or it can only have happened once.
    is_once = before.has(Cue.PASSIVE) and after.has(Cue.PASSIVE) and before.when == after.when
    return before.verb == after.verb and (after.has(Cue.CORRECTS) or is_once) and before.words == after.words


def _are_apart(old: Said, new: Said, pairs: list[tuple[Amount, Amount]]) -> bool:
    """Whether something shows that the figures belong to different things or occasions."""
    before, after = old.claim, new.claim
    first, second = before.when & CONDITIONS, after.when & CONDITIONS
    if first and second and not first & second:
        return True
    kinds = {pair[0].kind for pair in pairs}
    if before.occasions != after.occasions and kinds != {"weekday"} and not after.has(Cue.CHANGED | Cue.CORRECTS):
        return True
    if not after.has(SIGNALS) and kinds & _CALENDAR and (len(kinds) > 1 or _is_one_off(before)) and before.is_mine:
        return True
    if not after.has(SIGNALS) and "clock" in kinds and before.verb == "have" and _is_one_off(before):
        return True
    if _other_owner(old, new) or _other_owner(new, old):
        return True
    if _is_an_aim(before) != _is_an_aim(after) or "a" in (before.subject.determiner, after.subject.determiner):
        return True
    objects = [claim.phrase("") or Phrase() for claim in (before, after)]
    if (
        before.verb == after.verb
        and kinds == {"duration"}
        and {bool(each.words) for each in objects} == {True, False}
        and before.verb not in _LIGHT_VERBS
    ):
        return True  # "painting for ten years" and "painting this portrait for two weeks"
    verbs = {before.verb, after.verb}
    if before.particles and after.particles and before.particles != after.particles and not after.has(SIGNALS):
        return True
    if len(verbs - _LIGHT_VERBS) == 2 and before.words == after.words and not after.has(Cue.CHANGED):
        return True
    return _contrast(old, new) or bool(
        _unmatched_names(old, new) and _unmatched_names(new, old) and not after.has(Cue.CHANGED)
    )


def _is_an_aim(claim: Claim) -> bool:
    return claim.verb == "aim" or not claim.words.isdisjoint(keys_of(AIMS))


def _unmatched_names(one: Said, other: Said) -> set[str]:
    phrases = (phrase for claim in one.sentence.claims for phrase in (claim.subject, *claim.phrases))
    names = {name for phrase in phrases for name in phrase.names}
    return set() if names & other.sentence.words else names - other.message.rarity.keys()


def _is_one_off(claim: Claim) -> bool:
    thing = claim.phrase("")
    return (
        claim.tense is not Tense.PRESENT
        or claim.has(Cue.ONGOING)
        or (thing is not None and len(thing.words) < 2 and thing.determiner == "a")
    )


def _other_owner(one: Said, other: Said) -> bool:
    """Whether the subject of one claim is somebody or something that the other message is not about."""
    subject = one.claim.subject
    if one.claim.is_mine or not subject.words:
        return subject.text in ("he", "she", "you")
    if not is_particular(subject) and not subject.amounts:
        return True
    if is_person(subject) or "animal" in subject.kinds:
        return not subject.words & (other.claim.words if subject.names else other.claim.subject.words)
    if subject.owner and subject.owner not in other.message.rarity:
        return True
    rival = other.claim.subject
    if (
        rival.determiner == "my"
        and subject.determiner == "the"
        and one.claim.verb not in _LIGHT_VERBS
        and subject.words.isdisjoint(rival.words)
    ):
        return True  # "my rate is" and "the bank advertises a rate of"
    if one.claim.subject.determiner == "the" and rival.determiner == "my" and subject.words > rival.words:
        return not one.claim.has(SIGNALS)  # "our team" and "the sales team"
    if rival.words and not other.claim.is_mine:
        return not subject.words & other.claim.words and not rival.words & one.claim.words
    return False


def _contrast(old: Said, new: Said) -> bool:
    """Whether the claims fill one place in different ways: "the read timeout" and "the connect timeout"."""
    firsts = [(phrase, _unmatched(phrase, new)) for phrase in (old.claim.subject, *old.claim.phrases)]
    seconds = [(phrase, _unmatched(phrase, old)) for phrase in (new.claim.subject, *new.claim.phrases)]
    is_terse = sum(bool(own) for _, own in firsts) == sum(bool(own) for _, own in seconds) == 1
    for first, own in firsts:
        for second, others in seconds:
            if not own or not others:
                continue
            is_same_place = first.role == second.role and (first is old.claim.subject) == (second is new.claim.subject)
            are_named = bool(own & first.names and others & second.names)
            if first.words & second.words or are_named or (is_same_place and is_terse):
                return True
    return False


def _unmatched(phrase: Phrase, other: Said) -> frozenset[str]:
    if phrase.role in _BYGONE_ROLES and (phrase.role != "from" or Cue.CHANGED in other.claim.cues or phrase.amounts):
        return frozenset()
    return frozenset(word for word in phrase.words if word not in other.message.rarity) - other.claim.words - {SPEAKER}


def _overlap(old: Said, new: Said, pairs: list[tuple[Amount, Amount]]) -> tuple[float, float, float]:
    """How much the claims share, and how much each has that the other's message lacks, in word rarity."""
    words = [_frame(said.claim) for said in (old, new)]
    rarity = old.message.rarity | new.message.rarity
    shared = float(sum(rarity.get(word, _LEAST_SHARED) for word in words[0] & words[1]))
    left = [0.0, 0.0]
    for side, other in enumerate((new, old)):
        for word in words[side] - words[1 - side]:
            weight = rarity.get(word, _LEAST_SHARED)
            if word in other.message.rarity:
                shared += weight * (_IN_SENTENCE if word in other.sentence.words else _IN_MESSAGE)
            else:
                left[side] += weight
    first, second = pairs[0]
    if first.kind == second.kind and (first.kind in ("weight", "age", "score") or first.per == second.per != ""):
        shared += 3
    return shared, left[0], left[1]


def _frame(claim: Claim) -> frozenset[str]:
    words = frozenset().union(*(p.words for p in (claim.subject, *claim.phrases) if p.role not in _BYGONE_ROLES))
    return words - {SPEAKER} | (frozenset() if claim.verb in _LIGHT_VERBS else {entry(claim.verb).key})


def _is_doubtful(before: Claim, after: Claim, pairs: list[tuple[Amount, Amount]]) -> bool:
    """Whether both figures could be true after all, or the later one is the odd one out."""
    if after.has(Cue.CHANGED | Cue.CORRECTS):
        return False
    first, second = pairs[0]
    if Tense.PAST in (before.tense, after.tense) and not after.words & keys_of(RECORDS):
        return True
    if after.tense is Tense.PERFECT and first.kind == "count" and (second.number or 0) < (first.number or 0):
        return True
    holder = next((phrase for phrase in after.phrases if second in phrase.amounts), Phrase())
    is_one_of_several = holder.determiner == "a" and after.verb == "have" and after.is_mine
    return not after.has(Cue.NOW) and (is_one_of_several or (first.kind in _CALENDAR and before.is_mine))
