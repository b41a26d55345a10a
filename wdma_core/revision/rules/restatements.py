"""The same thing said again, in other words or with more detail."""

from wdma_core.revision.rules.model import Relation
from wdma_core.text.claims.model import Claim, Cue, Phrase, Reading, Sentence, Tense

_MEANING = Cue.NEGATED | Cue.ENDED | Cue.FORMER | Cue.HEDGED | Cue.PASSING | Cue.PASSIVE


def restatement(old: Reading, new: Reading) -> Relation | None:
    """Find that `new` says all that `old` does. Two events are never one, nor are two records with other values."""
    if not (old.is_whole and old.sentences and _words(old) <= new.rarity.keys()):
        return None
    if not all(_is_covered(sentence, new) for sentence in old.sentences):
        return None
    is_mutual = new.is_whole and all(_is_covered(sentence, old) for sentence in new.sentences)
    return Relation.RESTATEMENT if is_mutual else Relation.REFINEMENT


def _words(reading: Reading) -> set[str]:
    return {
        word for sentence in reading.sentences for claim in sentence.claims for word in claim.words if word.isalpha()
    }


def _is_covered(sentence: Sentence, message: Reading) -> bool:
    said = [claim for claim in sentence.claims if not claim.has(Cue.DERIVED)]
    others = [claim for other in message.sentences for claim in other.claims]
    numbers = {word for word in sentence.wording if any(map(str.isdigit, word))}
    if not numbers <= {word for other in message.sentences for word in other.wording}:
        return False
    return bool(said) and all(any(_says(other, claim) for other in others) for claim in said)


def _says(new: Claim, old: Claim) -> bool:
    if not (old.is_state and new.is_state and old.words) or Tense.FUTURE in (old.tense, new.tense):
        return False
    if (old.verb, old.cues & _MEANING, old.when, old.particles) != (
        new.verb,
        new.cues & _MEANING,
        new.when,
        new.particles,
    ):
        return False
    if (old.subject.words, old.subject.amounts) != (new.subject.words, new.subject.amounts):
        return False
    # "I don't eat raw fish" does not cover "I don't eat fish".
    if old.denies and old.words != new.words:
        return False
    return all(any(_same(phrase, other) for other in new.phrases) for phrase in old.phrases)


def _same(old: Phrase, new: Phrase) -> bool:
    is_another = "another" in (old.determiner, new.determiner)
    same_words = old.words == new.words and (bool(old.words) or old.text == new.text)
    return not is_another and same_words and (old.role, old.amounts) == (new.role, new.amounts)
