"""Another figure among the same words, however the sentences are built.

Real updates hide in long, loose sentences that no grammar reads reliably. This rule looks only at the words around
each figure, and so it disputes more often than it replaces.
"""

from collections.abc import Iterator

from wdma_core.revision.rules.figures import AIMS, CONDITIONS, same_measure, values_of
from wdma_core.revision.rules.model import Verdict, changed
from wdma_core.text.claims.model import Amount, Claim, Cue, Figure, Mood, Reading, Sentence, Tense
from wdma_core.text.claims.paraphrases import is_person
from wdma_core.text.lexicon.entries import keys_of

_SHORTEST = 12  # words; shorter sentences are left to the rules that read grammar
_LEAST_SHARED, _AMPLY_SHARED = 9.0, 16.0
_IN_SENTENCE, _IN_MESSAGE = 0.6, 0.3
_TELLING_KINDS = {"frequency": 5.0, "score": 5.0, "weight": 2.0, "position": 2.0, "clock": 1.0, "duration": 1.0}
_NO_MEASURE = frozenset(("number", "date", "weekday", "url", "email", "ip", "phone", "version", "age"))
_CHAT = "help try think want look use like need get make go know say thing time way good great new start keep find"
_MOVED = "increased raised reduced lowered extended postponed rescheduled updated revised adjusted shifted improved"
_AIMS = f"{AIMS} average"


def nearby_figure(first: Sentence, second: Sentence, old: Reading, new: Reading) -> Verdict | None:
    """Find two different figures of one measure, each said of how things stand, among much the same words."""
    if max(len(first.wording), len(second.wording)) < _SHORTEST:
        return None
    best: tuple[float, Claim] | None = None
    for earlier, before, later, after in _rivals(first, second):
        shared = _shared(earlier, later, first, second, old, new)
        if shared >= _LEAST_SHARED and not _are_apart(earlier, later, before, after, old, new):
            best = max(best or (0, after), (shared, after), key=lambda pair: pair[0])
    return best and changed(best[1], is_sure=best[0] >= _AMPLY_SHARED and best[1].has(Cue.CHANGED | Cue.NOW))


def _rivals(first: Sentence, second: Sentence) -> Iterator[tuple[Figure, Claim, Figure, Claim]]:
    news = [(figure, claim) for figure, claim in _given(second) if _stands(figure, claim)]
    for earlier, before in _given(first):
        alike = [(later, after) for later, after in news if _same_measure(earlier.amount, later.amount)]
        if any(earlier.amount.agrees_with(later.amount) for later, _ in alike):
            continue
        for later, after in alike:
            # Once the later says that something moved, any earlier mention of its figure is out of date.
            is_moved = after.has(Cue.CHANGED) or not second.words.isdisjoint(keys_of(_MOVED))
            is_measure = {earlier.amount.kind, later.amount.kind}.isdisjoint(_NO_MEASURE)
            is_new = not any(later.amount.agrees_with(other.amount) for other in first.figures)
            if is_new and (is_moved or (is_measure and _stands(earlier, before))):
                yield earlier, before, later, after


def _same_measure(first: Amount, second: Amount) -> bool:
    is_progress = {first.kind, second.kind} == {"position", "count"} and first.unit == second.unit
    return is_progress or same_measure(first, second)


def _given(sentence: Sentence) -> Iterator[tuple[Figure, Claim]]:
    """The figures of a sentence with their claims, but for those that something has changed from."""
    for figure in sentence.figures:
        claim = next((claim for claim in sentence.claims if figure.amount in claim.amounts), None)
        if claim and not claim.denies and not claim.has(Cue.PASSING) and figure.amount in values_of(claim):
            yield figure, claim


def _stands(figure: Figure, claim: Claim) -> bool:
    """Whether a figure tells how things are, as opposed to belonging to one event or to a wish."""
    holder = next(phrase for phrase in (claim.subject, *claim.phrases) if figure.amount in phrase.amounts)
    if holder.role in ("of", "with") or holder.determiner in ("my", "the") or "new" in holder.kinds:
        return claim.tense is not Tense.PAST or claim.has(Cue.CHANGED)
    is_event = claim.tense is Tense.PAST and not claim.has(Cue.CHANGED | Cue.SO_FAR | Cue.NOW)
    is_progress = figure.amount.kind == "count" and claim.verb in ("complete", "finish")
    return claim.mood is Mood.ASSERTED and (is_progress or not is_event)


def _shared(earlier: Figure, later: Figure, first: Sentence, second: Sentence, old: Reading, new: Reading) -> float:
    def closeness(word: str, figure: Figure, sentence: Sentence) -> float:
        return 1.0 if word in figure.near else _IN_SENTENCE if word in sentence.words else _IN_MESSAGE

    words = (earlier.near | later.near) & old.rarity.keys() & new.rarity.keys() - keys_of(_CHAT)
    weights = [old.rarity[word] * closeness(word, earlier, first) * closeness(word, later, second) for word in words]
    return sum(weights) + _TELLING_KINDS.get(earlier.amount.kind, 0) if weights else 0.0


def _are_apart(earlier: Figure, later: Figure, before: Claim, after: Claim, old: Reading, new: Reading) -> bool:
    if earlier.names - new.rarity.keys() and later.names - old.rarity.keys():
        return True
    # "the read timeout" and "the connect timeout"
    qualified = {head for word, head in earlier.compounds if word not in new.rarity}
    if any(head in qualified for word, head in later.compounds if word not in old.rarity):
        return True
    if bool(earlier.near & keys_of(_AIMS)) != bool(later.near & keys_of(_AIMS)):
        return True
    if before.when & CONDITIONS != after.when & CONDITIONS or (
        after.occasions and not after.occasions <= before.occasions
    ):
        return True
    subjects = [claim.subject for claim in (before, after) if claim.subject.determiner == "the" and claim.verb == "be"]
    if len(subjects) == 2 and subjects[0].words.isdisjoint(subjects[1].words):
        return True
    others = [(claim, other) for claim, other in ((before, new), (after, old)) if not claim.is_mine]
    return any(is_person(claim.subject) and claim.subject.words.isdisjoint(other.rarity) for claim, other in others)
