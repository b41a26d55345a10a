"""Read a message: its English sentences, and the claims of each."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from wdma_core.text.claims.clauses import claims_in
from wdma_core.text.claims.implied import implied_by
from wdma_core.text.claims.model import Claim, Figure, Mood, Reading, Sentence
from wdma_core.text.claims.paraphrases import paraphrased
from wdma_core.text.claims.tokens import Tag, Token, tokens_of
from wdma_core.text.lexicon.entries import RAREST
from wdma_core.text.sentences import sentence_spans

_LONGEST_SENTENCE = 1000
_NAME_BONUS = 2
_NEAR = 9
_CONTEXT = 300  # characters
_TOO_BROAD = frozenset(("new", "plural", "product"))
_ONE_A_PERSON = frozenset(("live", "work", "drive", "marry", "weigh"))
_MOST_FIGURES = 4  # more make a list, whose entries the words around them do not tell apart
# Nothing from here to the end of the message is the speaker's own claim.
_MAKE_BELIEVE = re.compile(
    r"(?i)(?:[^,.]{1,60}, )?(?:please |(?:can|could) you |let's )?(?:(?:pretend|imagine|suppose|role-?play)\b"
    r"|(?:translate|write|rewrite|proofread|rephrase|paraphrase|draft|edit|summari[sz]e|how do (?:I|you) say)\b"
    r"(?! down)[^:]{0,80}:(?![0-9]))"
)


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    """Return what a text claims. Code, tables, and sentences in other languages claim nothing."""
    sentences, rarity = [], dict[str, int]()
    previous: Claim | None = None
    spans, is_make_believe = sentence_spans(text), False
    for start, end in spans:
        is_prose = end - start <= _LONGEST_SENTENCE and not text.startswith(
            ("```", "~~~", "{", "[", "|", "<", ">"), start
        )
        tokens = tokens_of(text[start:end]) if is_prose else []
        if not tokens:
            continue
        said = [paraphrased(claim) for claim in claims_in(tokens, previous)]
        claims = (*said, *(implied for claim in said for implied in implied_by(claim)))
        is_make_believe = is_make_believe or _MAKE_BELIEVE.match(text, start, end) is not None
        claims = tuple(replace(claim, mood=Mood.UNREAL) for claim in claims) if is_make_believe else claims
        previous = said[-1] if said else previous
        found = {token.entry.key: _rarity(token) for token in tokens if token.tag in (Tag.WORD, Tag.NAME)}
        rarity |= found
        wording = tuple(token.text for token in tokens if token.tag is not Tag.MARK)
        topics = frozenset(found).union(*map(topics_of, claims))
        sentences.append(Sentence((start, end), claims, frozenset(found), wording, _figures(tokens, claims), topics))
    return Reading(
        tuple(sentences), rarity, sum(len(each.wording) for each in sentences), is_whole=len(sentences) == len(spans)
    )


def within(own: Reading, passage: str, message: str | None) -> Reading:
    """Add to the reading of a passage which words the rest of its message has."""
    if message is None:
        return own
    start = max(0, message.find(passage) - _CONTEXT)
    around = read(message[start : start + len(passage) + 2 * _CONTEXT] if len(message) > 3 * _CONTEXT else message)
    return replace(own, rarity=around.rarity | own.rarity, length=around.length)


def topics_of(claim: Claim) -> set[str]:
    """Return what a claim is about besides its words: an attribute with one value, a measure, a sort of product."""
    topics = {f"={kind}" for phrase in claim.phrases if "product" in phrase.kinds for kind in phrase.kinds - _TOO_BROAD}
    is_telling = claim.verb in _ONE_A_PERSON or (claim.amounts and claim.verb not in ("be", "have", ""))
    return topics | {f":{claim.verb}"} if is_telling else topics


def _figures(tokens: list[Token], claims: tuple[Claim, ...]) -> tuple[Figure, ...]:
    """Pair each value with its surroundings. Claims give the values, since they know each one's unit."""
    figures = {}
    amounts = dict.fromkeys(amount for claim in claims for amount in claim.amounts)
    for position, token in enumerate(tokens if len(amounts) <= _MOST_FIGURES else ()):
        amount = next((a for a in amounts if token.amount and a.parts == token.amount.parts and a not in figures), None)
        if amount:
            around = tokens[max(0, position - _NEAR) : position + _NEAR + 1]
            words = [each for each in around if each.tag in (Tag.WORD, Tag.NAME)]
            pairs = (
                (a.entry.key, b.entry.key) for a, b in pairwise(around) if a in words and b in words and b.entry.noun
            )
            names = frozenset(word.entry.key for word in words if word.tag is Tag.NAME)
            figures[amount] = Figure(amount, frozenset(word.entry.key for word in words), names, frozenset(pairs))
    return tuple(figures.values())


def _rarity(token: Token) -> int:
    return min(RAREST, token.entry.rarity + (_NAME_BONUS if token.tag is Tag.NAME else 0))
