"""A correction that gives only the new value: "I live in Berlin", and straight after it "No wait, Munich"."""

from wdma_core.revision.rules.judge import Finding
from wdma_core.revision.rules.likeness import same_kind
from wdma_core.revision.rules.model import Relation
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Reading


def bare_value(reading: Reading) -> Phrase | None:
    """Return the value of a message that corrects and does not say what."""
    claims = [claim for sentence in reading.sentences for claim in sentence.claims if claim.phrases]
    if len(claims) != 1 or not _is_bare(claims[0]):
        return None
    return claims[0].phrases[0]


def corrected_by(old: Reading, value: Phrase) -> Finding | None:
    """Find the one statement of the message just before that has another value of the same sort.

    The correction means nothing alone, so the finding is unsure, which keeps both in the prompt.
    """
    rivals = [
        sentence
        for sentence in old.sentences
        for claim in sentence.claims
        if claim.mood is not Mood.UNREAL and not claim.has(Cue.DERIVED)
        if any(_could_replace(value, phrase) for phrase in claim.phrases)
    ]
    return Finding(rivals[0].span, None, Relation.CORRECTION, is_sure=False) if len(rivals) == 1 else None


def _is_bare(claim: Claim) -> bool:
    is_about_nothing = not claim.subject.words and claim.verb in ("", "be") and len(claim.phrases) == 1
    return is_about_nothing and claim.has(Cue.CORRECTS) and not claim.denies and claim.mood is Mood.ASSERTED


def _could_replace(new: Phrase, old: Phrase) -> bool:
    if new.amounts:
        return any(a.kind == b.kind and not a.agrees_with(b) for a in new.amounts for b in old.amounts)
    return same_kind(old, new) and old.words != new.words
