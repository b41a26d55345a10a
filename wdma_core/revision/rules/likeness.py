"""Whether two phrases name one thing, and whether two values could stand in for each other."""

from wdma_core.text.claims.model import SPEAKER, Claim, Cue, Phrase
from wdma_core.text.lexicon.entries import entry, keys_of, place

SIGNALS = Cue.NOW | Cue.CHANGED | Cue.CORRECTS
"""The cues by which a speaker shows that something is different from before."""

_ONE_OF_MANY = "friend colleague cousin neighbour client coworker aunt uncle student patient guest classmate teammate"
_BROAD_KINDS = frozenset(("new", "plural", "product", "place", "person", "food", "drug", "event", "building"))


def is_particular(subject: Phrase) -> bool:
    """Tell whether a subject picks out one thing, so that a later mention of it means the same thing."""
    if subject.determiner in ("a", "another", "their", "no") or not subject.words:
        return False
    return bool(subject.names) or subject.head not in keys_of(_ONE_OF_MANY)


def same_subject(old: Phrase, new: Phrase) -> bool:
    """Tell whether two subjects are the same thing, in the same words or with a name added or left out."""
    if not (is_particular(old) and is_particular(new)):
        return False
    if old.words == new.words:
        return True
    is_named_once = old.names == new.names and old.names in (old.words, new.words)
    return bool(old.names) and is_named_once and len(old.words ^ new.words) == 1 and old.head == new.head


def narrows(whole: Phrase, part: Phrase) -> bool:
    """Tell whether `part` is a shorter way to say `whole`: "the deadline" for "the report deadline"."""
    if not part.words or not part.words <= whole.words or part.head == SPEAKER:
        return False
    return whole.head in part.words or part.head == whole.head or bool(part.names)


def is_elsewhere(old: Phrase, new: Phrase) -> bool:
    """Tell whether two places can be different ones, as opposed to one lying in the other."""
    first, second = place(old.text), place(new.text)
    if (first and new.text in first.within) or (second and old.text in second.within):
        return False
    return not ((first and first.is_region and not second) or (second and second.is_region and not first))


def differs(old: Phrase, new: Phrase) -> bool:
    """Tell whether each phrase says something that the other does not."""
    return bool(old.words - new.words) and bool(new.words - old.words)


def same_kind(old: Phrase, new: Phrase) -> bool:
    """Tell whether two values are known to be of one sort: two databases, two colours, two kinds of seat."""
    are_labelled = bool(old.names and new.names and (old.words - old.names) & (new.words - new.names))
    return are_labelled or bool((old.kinds & new.kinds) - _BROAD_KINDS) or (bool(old.head) and old.head == new.head)


def comparable(old: Phrase, new: Phrase) -> bool:
    """Tell whether two values may be of one sort."""
    if same_kind(old, new):
        return True
    if old.amounts or new.amounts or ("product" in old.kinds and "product" in new.kinds):
        return False
    is_product, is_place = ({kind in old.kinds, kind in new.kinds} for kind in ("product", "named place"))
    if len(is_product) == len(is_place) == 2:
        return False
    return bool(old.names) == bool(new.names) and old.is_quality == new.is_quality


def all_words(claim: Claim) -> frozenset[str]:
    """The keys of a claim with that of its verb."""
    return claim.words | {entry(claim.verb).key}
