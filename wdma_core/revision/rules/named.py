"""Something with a name has moved on: a painting was rehung, a book finished, a status raised."""

from wdma_core.revision.rules.model import Relation, Said, Verdict, changed
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import CHANGE
from wdma_core.text.lexicon.entries import keys_of

_TELLING = 7  # in word rarity: one rare name, or two common ones
_FINISHES = frozenset(("finish", "complete"))
_WHERE = frozenset(("in", "on", "above", "under", "behind", "beside", "inside", "into", "onto", "to", "over"))
_PUTS = frozenset(("move", "put", "hang", "place", "relocate", CHANGE))
_UNDER_WAY = "read reading watching playing working finish halfway chapter page episode"
_GRADES = "status tier level plan rank grade belt membership edition version"


def moved_on(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim reports a change to a thing whose earlier state the other sentence gave."""
    before, after = old.claim, new.claim
    is_done = after.tense in (Tense.PAST, Tense.PERFECT) and after.mood is Mood.ASSERTED and after.is_mine
    if not is_done or after.denies or before.denies or (before.tense is Tense.PAST and not before.has(Cue.CHANGED)):
        return None
    if (thing := after.phrase("")) is None:
        return None
    if after.has(Cue.CHANGED) and _is_regraded(before, thing):
        return changed(after, is_sure=before.is_mine and len(old.message.rarity.keys() & new.message.rarity.keys()) > 1)
    if sum(new.message.rarity.get(name, 0) for name in thing.names) < _TELLING or not thing.names <= before.words:
        return None
    if after.verb in _FINISHES and not old.sentence.words.isdisjoint(keys_of(_UNDER_WAY)):
        return Verdict(Relation.ENDING, is_sure=False)
    places = [_place(claim, thing) for claim in (before, after)]
    if after.verb in _PUTS and all(places) and places[0].isdisjoint(places[1]):
        return changed(after, is_sure=True)
    return None


def _is_regraded(before: Claim, thing: Phrase) -> bool:
    rivals = (phrase for phrase in before.phrases if phrase.head == thing.head and thing.head in keys_of(_GRADES))
    return before.mood is Mood.ASSERTED and any(p.words - thing.words and thing.words - p.words for p in rivals)


def _place(claim: Claim, thing: Phrase) -> frozenset[str]:
    return frozenset().union(*(p.words for p in claim.phrases if p.role in _WHERE and p.words.isdisjoint(thing.names)))
