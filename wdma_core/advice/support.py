"""Whether a sentence bears out a fact that the LLM made of it. These rules read English alone."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from wdma_core.advice.said import Said, judge_can_read
from wdma_core.conversation.acts import reads_as_english
from wdma_core.conversation.statements import own_words
from wdma_core.models import judge
from wdma_core.records.roles import CHATTER, DIRECTING
from wdma_core.revision import timing
from wdma_core.text.dates import mentioned_periods
from wdma_core.text.facts import facts_of
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_LONGEST, _LONGEST_LEAD_UP = 220, 120  # characters; of more, the judge would not read the start
_FEWEST_TERMS, _MOST_LENT = 2, 5
_ONE_FACT = 4  # terms
_BORNE_OUT, _ALL_THERE = 0.6, 0.5
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|he|she|him|her|his|there|that|this|those|these|one)\b", re.I)
_SPEAKER = re.compile(r"\b(?:i|me|we|us)\b", re.I)
_OWNER = re.compile(r"\b(?:my|our)\b", re.I)
_QUALIFIER = re.compile(r"n['’]t\b|\b(?:not|no|never|cannot|if|unless|except|only|until|because)\b", re.I)
_NAME_OR_FIGURE = re.compile(r"(?<=\s)[A-Z][\w-]+|\d+(?:[.,:]\d+)*")
_SYMBOL = re.compile(r"[^\w\s.,'’-]")
_FIGURE = re.compile(r"-?\d+(?:[.,:]\d+)*")


class Fact(NamedTuple):
    """A fact that is borne out."""

    text: str
    of: Said
    lender: Said | None = None
    """The earlier sentence that explains a pronoun."""


def pronouns_in(text: str) -> list[str]:
    """Return the words that may stand for something said before."""
    return _PRONOUN.findall(text)


def may_reword(said: Said) -> bool:
    """Tell whether a sentence is worth making facts of. Replies, instructions and quotations stay word for word."""
    record, span, text = said.record, said.span, said.text
    is_plain = not (said.role in (*CHATTER, *DIRECTING) or record.reply_at(span) or "?" in text or text.endswith(":"))
    is_firm = not (timing.is_hedged(text) or timing.is_passing(text))
    is_own = own_words(record)[slice(*span)] == record.sentence(span)
    is_legible = len(text) <= _LONGEST and reads_as_english(text) and judge_can_read(text)
    may_gain = len(terms_of(text)) > (0 if pronouns_in(text) else _ONE_FACT)
    return is_plain and is_firm and is_own and is_legible and may_gain


def borne_out(text: str, of: Said, lead_up: Sequence[Said]) -> Fact | None:
    """Return a fact if all of its words come from its sentence, or a pronoun's meaning, and the judge finds it there.

    It runs the judge, so call it outside a transaction.
    """
    terms = set(terms_of(text))
    lent = terms - set(terms_of(of.text))
    is_a_sentence = text.isprintable() and len(sentence_spans(text)) == 1 and len(text) <= _LONGEST
    if not is_a_sentence or len(terms) < _FEWEST_TERMS or terms == lent or len(lent) > _MOST_LENT:
        return None
    lender = next((each for each in lead_up if lent <= set(terms_of(each.text))), None) if lent else None
    if lent and not (lender and _may_borrow(text, of, lender)):
        return None
    source = f"[{lender.text[-_LONGEST_LEAD_UP:]}] {of.text}" if lender else of.text
    words = f"{lender.text} {of.text}" if lender else of.text
    is_exact = all(set(each.findall(text)) <= set(each.findall(words)) for each in (_FIGURE, _SYMBOL))
    is_exact = is_exact and _keeps_its_order(text, of.text) and _keeps_its_time(text, of)
    if is_exact and judge.chances(text, source).restates >= _BORNE_OUT:
        return Fact(text, of, lender)
    return None


def are_complete(facts: Collection[Fact], of: Said) -> bool:
    """Tell whether some facts keep a sentence's names, figures, times and qualifiers, and say all that it does.

    It may run the judge, so call it outside a transaction.
    """
    text = " ".join(fact.text for fact in facts)
    wanted = [*_NAME_OR_FIGURE.findall(of.text), *_times(of.text, of)]
    return (
        all(each.lower() in text.lower() for each in wanted)
        and len(_QUALIFIER.findall(text)) >= len(_QUALIFIER.findall(of.text))
        and (set(terms_of(of.text)) <= set(terms_of(text)) or judge.chances(of.text, text).restates >= _ALL_THERE)
    )


def _may_borrow(text: str, of: Said, lender: Said) -> bool:
    """Tell whether a fact has given up a pronoun for its new words, and not made another speaker's "my" its own."""
    is_anothers = (lender.record.source, lender.record.speaker) != (of.record.source, of.record.speaker)
    claims = len(_OWNER.findall(text)) > len(_OWNER.findall(of.text)) and _OWNER.search(lender.text)
    return len(pronouns_in(text)) < len(pronouns_in(of.text)) and not (is_anothers and claims)


def _keeps_its_order(text: str, sentence: str) -> bool:
    """Tell whether the words that a fact takes from its sentence come in the same order, and "I" is not new.

    The judge can overlook that two people have changed places.
    """
    own = _in_order(sentence)
    rest = iter(own)
    is_in_order = all(term in rest for term in _in_order(text) if term in own)
    return is_in_order and not (_SPEAKER.search(text) and not _SPEAKER.search(sentence))


def _in_order(text: str) -> list[str]:
    return [term for word in text.split() for term in terms_of(word)]


def _keeps_its_time(text: str, of: Said) -> bool:
    """Tell whether a fact names a time if the clause that it is most like does. Without one, it would seem to last."""
    terms, clauses = set(terms_of(text)), [of.text[start:end] for start, end in facts_of(of.text)]
    clause = max(clauses, key=lambda each: len(terms.intersection(terms_of(each))))
    return not _times(clause, of) or bool(_times(text, of))


def _times(text: str, of: Said) -> list[str]:
    return [text[slice(*period.span)] for period in mentioned_periods(text, of.record.at)]
