"""What a message is filed under beside its own words. These keys are part of the store's format."""

from wdma_core.revision.rules.endings import may_end
from wdma_core.revision.rules.figures import RECORDS
from wdma_core.revision.rules.likeness import SIGNALS
from wdma_core.text.claims.model import SPEAKER, Claim, Cue, Mood, Reading, Tense
from wdma_core.text.lexicon.entries import keys_of

_TOO_BROAD = frozenset(("new", "plural", "product"))
_ANY_CHANGE = SIGNALS | Cue.NEGATED | Cue.ENDED | Cue.FORMER | Cue.SO_FAR
_AKIN = {
    "eat": ("be",),
    "drink": ("be",),
    "work": ("be",),
    "be": ("eat", "drink"),
    "like": ("prefer",),
    "prefer": ("like",),
}


def lookup_words(reading: Reading) -> set[str]:
    """Return what a message shares with any that it may bear on: words, attributes and sorts of value."""
    words: set[str] = set()
    for sentence in reading.sentences:
        for claim in sentence.claims:
            words |= claim.words
            words.update([f"{claim.subject.head}:{claim.verb}"] * (claim.mood is not Mood.UNREAL))
            words.update(_standing_keys(claim))
            words.update(f"={kind}" for phrase in claim.phrases for kind in phrase.kinds - _TOO_BROAD)
            words.update(f"={amount.kind}" for amount in claim.amounts)
    return words


def needed_words(reading: Reading) -> set[str] | None:
    """Return lookup words of which an earlier message must have one to be affected, or None if any may be.

    Reading a message costs far more than looking it up, and most of what people say can change very little.
    """
    needed: set[str] = set()
    for claim in (claim for sentence in reading.sentences for claim in sentence.claims):
        has_ended = claim.tense is not Tense.PRESENT and (may_end(claim.verb) or claim.verb in ("change", "switch"))
        if claim.has(_ANY_CHANGE) or has_ended:
            return None
        is_event = claim.tense is Tense.PAST and not claim.has(Cue.PASSIVE)
        if claim.amounts and (not is_event or claim.phrase("of", "with") or claim.words & keys_of(RECORDS)):
            needed.update(f"={amount.kind}" for amount in claim.amounts)
            needed.update(claim.words)
        if claim.tense in (Tense.PAST, Tense.PERFECT):
            needed.update(f"task:{word}" for word in claim.words)
            needed.update(f"{phrase.head}:" for phrase in (claim.subject, claim.phrase("")) if phrase)
        if claim.mood is Mood.ASSERTED and not (is_event and claim.is_mine):
            needed.add(f"{claim.subject.head}:{claim.verb}" if claim.is_mine or is_event else f"{claim.subject.head}:")
            needed.update(f"{SPEAKER}:{verb}" for verb in _AKIN.get(claim.verb, ()) if claim.is_mine)
            needed.update(claim.subject.names if claim.verb == "be" else ())
    return needed


def _standing_keys(claim: Claim) -> list[str]:
    if claim.mood is Mood.TASK or (claim.tense is Tense.FUTURE and claim.is_mine):
        return [f"task:{word}" for word in claim.words]
    return [f"{claim.subject.head}:"] if (claim.is_state or claim.has(Cue.PASSIVE)) and not claim.is_mine else []
