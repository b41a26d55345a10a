"""Find the verb of a clause and read its chain: "have not stopped taking" is `take`, perfect, still going on."""

from dataclasses import dataclass

from wdma_core.text.claims.model import Cue, Mood, Tense
from wdma_core.text.claims.tokens import Tag, Token

_LEMMAS = {
    form: forms.split()[0]
    for forms in ("be am is are was were been being", "have has had having", "do does did")
    for form in forms.split()
}
_PAST_AUXILIARIES = frozenset(("was", "were", "did", "had"))
# Verbs that only lead up to another verb, and what they make of it.
_LEADING: dict[Cue | Mood, str] = {
    Mood.TASK: "need have promise remember owe suppose",
    Mood.UNREAL: "want hope plan wish intend aim try attempt expect consider think mean look dream forget fail "
    "prepare refuse learn debate contemplate ask offer",
    Cue.ENDED: "stop quit cease give finish",
    Cue.CHANGED: "start begin switch come grow return resume take move",
    Cue.STILL: "keep continue",
    Cue.NONE: "manage decide agree choose tend happen end get seem go",
}
_LEADS = {verb: effect for effect, verbs in _LEADING.items() for verb in verbs.split()}
_BETWEEN_VERBS = frozenset(("to", "of", "about", "on", "up", "around"))
_SUBJECT_ENDS = (Tag.WORD, Tag.NAME, Tag.VALUE, Tag.PRONOUN, Tag.SELF)
_LONGEST_SUBJECT = 14


@dataclass
class Chain:
    """The verbs of a clause, read from the left."""

    verb: str = ""
    tense: Tense = Tense.PRESENT
    mood: Mood = Mood.ASSERTED
    cues: Cue = Cue.NONE
    end: int = 0


def find_verb(tokens: list[Token], *, may_lack_subject: bool) -> int | None:
    """Return the position of the first word of the finite verb, if the tokens hold one."""
    best, best_odds = None, 0.02
    previous: Token | None = None
    for position, token in enumerate(tokens[:_LONGEST_SUBJECT]):
        if token.tag is Tag.ADVERB:
            continue
        after_to = previous is not None and previous.text == "to"
        if token.tag in (Tag.AUXILIARY, Tag.MODAL) and not after_to and token.text not in ("being", "having"):
            return position if best is None or best_odds < 20 else best
        if token.tag is Tag.WORD or token.text == "like":
            odds = _odds(previous, token, tokens[position + 1 : position + 2], may_lack_subject)
            if odds > best_odds and best_odds < 2:
                best, best_odds = position, odds
        previous = token
    return best


def _odds(previous: Token | None, token: Token, following: list[Token], may_lack_subject: bool) -> float:
    """How much likelier a word is to be the finite verb than anything else."""
    word = token.entry
    if not word.verb or word.form == "ing":
        return 0
    odds = word.verb / (1 + word.noun + word.adjective) + (word.form == "past")
    leads_on = bool(following) and following[0].tag in (Tag.DETERMINER, Tag.PRONOUN)
    if previous is None:
        is_verb = may_lack_subject and (leads_on or odds > 1) and bool(following)
        return (100 if leads_on else 0.9) if is_verb else 0
    if previous.tag is Tag.SELF or previous.text in ("he", "she", "they", "you", "it"):
        return 100
    if previous.tag not in _SUBJECT_ENDS and previous.text not in ("this", "that"):
        return 0
    plural = previous.entry.plural and previous.tag is Tag.WORD
    if (word.form == "base" and not plural and not previous.text.endswith("s")) or (word.form == "s" and plural):
        return 0
    if not following:
        return odds if odds > 1 else 0
    return odds * (20 if leads_on else 3 if following[0].tag in (Tag.PREPOSITION, Tag.VALUE, Tag.NAME) else 1)


def read_chain(tokens: list[Token], start: int) -> Chain:
    """Read auxiliaries and verbs from `start` up to the verb that carries the meaning."""
    chain, position = Chain(), start
    first = tokens[start]
    if first.text in _PAST_AUXILIARIES or (first.tag is Tag.WORD and first.entry.form in ("past", "either")):
        chain.tense = Tense.PAST
    while True:
        token = tokens[position]
        chain.verb, chain.end = _LEMMAS.get(token.text, token.entry.lemma), position + 1
        following = _next_verb(tokens, position, chain.verb)
        if following is None:
            return chain
        _lead(chain, token, tokens[position + 1 : following], tokens[following])
        position = following


def _next_verb(tokens: list[Token], position: int, verb: str) -> int | None:
    """The position of the verb that this one leads up to."""
    token, links = tokens[position], []
    for later in range(position + 1, min(position + 7, len(tokens))):
        candidate = tokens[later]
        is_inverted = position == 0 and candidate.tag in (Tag.SELF, Tag.PRONOUN) and token.tag is not Tag.WORD
        if candidate.tag is Tag.ADVERB or is_inverted:
            continue
        if candidate.text in _BETWEEN_VERBS:
            links.append(candidate.text)
            continue
        is_verb = candidate.tag in (Tag.WORD, Tag.AUXILIARY) or (candidate.text == "like" and verb != "be")
        return later if is_verb and _follows(token, verb, links, candidate) else None
    return None


def _follows(token: Token, verb: str, links: list[str], candidate: Token) -> bool:
    word = candidate.entry
    if not word.verb:
        return False
    is_infinitive = links[-1:] == ["to"] and word.form in ("base", "either") and 4 * word.verb > word.noun
    if token.tag is Tag.MODAL or (verb == "do" and token.tag is Tag.AUXILIARY):
        return not links and word.form in ("base", "either")
    if token.tag is Tag.AUXILIARY and not links:
        is_participle = word.form in ("past", "either") or candidate.text in ("been", "come", "become", "run")
        return is_participle or (verb == "be" and word.form == "ing")
    if token.text == "used" or verb in ("like", "love"):
        return is_infinitive
    return verb in _LEADS and (is_infinitive or (word.form == "ing" and verb not in ("have", "need", "learn")))


def _lead(chain: Chain, token: Token, between: list[Token], following: Token) -> None:
    """Note in the chain what one verb makes of the next."""
    has_to = any(link.text == "to" for link in between)
    if token.tag is Tag.MODAL:
        _modal(chain, token.text, following, negated=any(link.cue & Cue.NEGATED for link in between))
    elif token.tag is Tag.AUXILIARY and not has_to:
        _auxiliary(chain, token.text, following)
    elif token.text == "used":
        chain.cues |= Cue.NONE if chain.cues & Cue.PASSIVE else Cue.FORMER
    elif token.text == "going" and following.entry.form != "ing":
        chain.tense = Tense.FUTURE
    elif isinstance(effect := _LEADS.get(chain.verb, Cue.NONE), Mood):
        chain.mood = effect if chain.mood is Mood.ASSERTED else chain.mood
    elif chain.verb == "go" and any(link.text == "back" for link in between):
        chain.cues |= Cue.CHANGED
    elif not (effect is Cue.ENDED and has_to):  # "stopped to rest" ends nothing
        chain.cues |= effect


def _modal(chain: Chain, modal: str, following: Token, *, negated: bool) -> None:
    if modal in ("will", "shall"):
        chain.tense = Tense.FUTURE
    elif modal == "must":
        chain.mood = Mood.TASK
    elif not (modal == "can" and negated) and not (modal == "would" and following.text in ("prefer", "recommend")):
        chain.mood = Mood.UNREAL


def _auxiliary(chain: Chain, auxiliary: str, following: Token) -> None:
    if auxiliary in ("have", "has") and chain.tense is Tense.PRESENT:
        chain.tense = Tense.PERFECT
    elif _LEMMAS[auxiliary] == "be":
        chain.cues |= Cue.ONGOING if following.entry.form == "ing" else Cue.PASSIVE
