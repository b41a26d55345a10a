"""A change of taste: "I love olives", and later "I can't stand olives now" or "I used to love olives"."""

from wdma_core.revision.rules.likeness import SIGNALS, same_subject
from wdma_core.revision.rules.model import Relation, Said, Verdict, changed
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.lexicon.entries import keys_of

_TASTES = ("like", "prefer")
# Words for a whole class of things one may like, which add nothing to "jazz" or to a director's name.
_GENERIC = """music film book novel genre work style show song story food cuisine dish visiting reading watching
listening eating playing going doing concept author director actor artist band idea writing acting performance role
sound voice stuff"""
_PRAISE = "like love enjoy adore admire impress impressed favorite fan fond fascinate appreciate"


def other_taste(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim turns round, or leaves behind, a liking or a dislike."""
    before, after = old.claim, new.claim
    if after.verb not in _TASTES or after.mood is not Mood.ASSERTED or after.has(Cue.PASSING):
        return None
    if not (thing := _thing(after)) or before.has(Cue.FORMER):
        return None
    if after.has(Cue.FORMER):
        return _outgrown(old, new, thing)
    if before.verb not in _TASTES or before.mood is not Mood.ASSERTED or before.denies == after.denies:
        return None
    if not same_subject(before.subject, after.subject) or (after.tense is Tense.PAST and not after.has(Cue.CHANGED)):
        return None
    earlier = _thing(before)
    if after.has(Cue.ENDED) and thing <= earlier:
        return Verdict(Relation.ENDING)
    if thing == earlier or (thing < earlier and after.has(SIGNALS)):
        return changed(after, is_sure=thing == earlier)
    return None


def _outgrown(old: Said, new: Said, thing: frozenset[str]) -> Verdict | None:
    """What one used to like ends earlier praise of it, in whatever words that was given."""
    after = new.claim
    if any(claim.has(Cue.STILL) for claim in new.sentence.claims):
        return None
    names = frozenset().union(*(phrase.names for phrase in after.phrases))
    earlier = _thing(old.claim) if old.claim.verb in _TASTES else frozenset()
    is_named = (names or thing) <= old.sentence.words and not (names or thing).isdisjoint(old.claim.words)
    if not (is_named or (earlier and earlier <= thing and earlier - keys_of(_GENERIC))):
        return None
    if old.claim.tense is Tense.PAST and old.claim.verb not in _TASTES:  # what was done stays done
        return None
    if _stance(old, after.subject) != (not after.has(Cue.NEGATED)):
        return None
    return Verdict(Relation.ENDING, is_sure=is_named or len(earlier) > 1)


def _stance(said: Said, person: Phrase) -> bool | None:
    """Whether a person speaks for or against what a claim names, going by the claim or else by what is around it."""
    claim, sentence, message = said
    around = ([claim], sentence.claims, [each for other in message.sentences for each in other.claims])
    tastes = next(filter(None, ([each for each in claims if each.verb in _TASTES] for claims in around)), [])
    stances = {not each.denies for each in tastes if same_subject(each.subject, person) and not each.has(Cue.FORMER)}
    if tastes:
        return stances.pop() if len(stances) == 1 else None
    is_praise = bool(sentence.words & keys_of(_PRAISE)) and not any(each.denies for each in sentence.claims)
    return True if is_praise and any(same_subject(each.subject, person) for each in sentence.claims) else None


def _thing(claim: Claim) -> frozenset[str]:
    """What is liked. "His style" and "that film" point to something that is not in the words."""
    words = claim.words - claim.subject.words
    first = claim.phrases[0] if claim.phrases else Phrase()
    if first.determiner == "their" and not first.names:
        return frozenset()
    return words - keys_of(_GENERIC) or (frozenset() if first.determiner or claim.amounts else words)
