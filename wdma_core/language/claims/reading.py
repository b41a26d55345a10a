"""Read a message: its English sentences, and the claims of each."""

from functools import lru_cache

from wdma_core.language.claims.clauses import claims_in
from wdma_core.language.claims.implied import implied_by
from wdma_core.language.claims.model import Claim, Reading, Sentence
from wdma_core.language.claims.paraphrases import paraphrased
from wdma_core.language.claims.tokens import Tag, Token, tokens_of
from wdma_core.language.lexicon.entries import RAREST
from wdma_core.language.sentences import sentence_spans

_LONGEST_SENTENCE = 1000
_NAME_BONUS = 2


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    """Return what a text claims. Code, tables, and sentences in other languages claim nothing."""
    sentences, rarity = [], dict[str, int]()
    previous: Claim | None = None
    spans = sentence_spans(text)
    for start, end in spans:
        is_prose = end - start <= _LONGEST_SENTENCE and not text.startswith(
            ("```", "~~~", "{", "[", "|", "<", ">"), start
        )
        tokens = tokens_of(text[start:end]) if is_prose else []
        if not tokens:
            continue
        said = [paraphrased(claim) for claim in claims_in(tokens, previous)]
        claims = (*said, *(implied for claim in said for implied in implied_by(claim)))
        previous = said[-1] if said else previous
        found = {token.entry.key: _rarity(token) for token in tokens if token.tag in (Tag.WORD, Tag.NAME)}
        rarity |= found
        wording = tuple(token.text for token in tokens if token.tag is not Tag.MARK)
        sentences.append(Sentence((start, end), claims, frozenset(found), wording))
    return Reading(tuple(sentences), rarity, is_whole=len(sentences) == len(spans))


def _rarity(token: Token) -> int:
    return min(RAREST, token.entry.rarity + (_NAME_BONUS if token.tag is Tag.NAME else 0))
