"""Cut a sentence into clauses, and read each as a claim."""

from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from wdma_core.text.claims.model import ME, Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.phrases import joined, phrases_of
from wdma_core.text.claims.tokens import Tag, Token
from wdma_core.text.claims.verbs import Chain, find_verb, read_chain
from wdma_core.text.lexicon.entries import keys_of

_BREAKS = frozenset(", ; : - -- — – ( ) . ! ? … ->".split())
_CONDITIONS = frozenset(("if", "unless", "whether", "whenever", "once", "until", "till"))
_QUESTION_WORDS = frozenset(("how", "what", "why", "where", "when", "who", "which"))
_RELATIVES = frozenset(("which", "who", "that"))
# Verbs that take a whole clause, and how that clause is then meant.
_VOUCHES = frozenset("realize realise notice remember recall know find learn discover mention note confirm see".split())
_DOUBTS = frozenset("think guess believe suspect assume reckon hear say claim tell".split())
_IMAGINES = frozenset("wish hope imagine suppose pretend dream wonder doubt joke ensure bet".split())
_TAKES_A_CLAUSE = _VOUCHES | _DOUBTS | _IMAGINES
_PASSING = frozenset(
    ("today", "tonight", "this week", "this weekend", "this morning", "this afternoon", "this evening")
)
_PARTICLES = frozenset(("up", "down", "off", "on", "out", "over", "away"))
_TASK_LABELS = frozenset(("todo", "to-do", "task", "reminder"))
_THE_USER = frozenset(("user", "customer"))
_CARRIED = (
    Cue.INSTEAD | Cue.CORRECTS | Cue.NOW | Cue.CHANGED | Cue.HEDGED | Cue.PASSING | Cue.FORMER | Cue.ADDS | Cue.SO_FAR
)


@dataclass
class _Clause:
    opener: str
    tokens: list[Token]
    verb_at: int | None = None
    lead: list[list[Token]] = field(default_factory=list)
    """The pieces with no verb that came before it."""


def claims_in(tokens: list[Token], previous: Claim | None) -> list[Claim]:
    """Return a claim for each clause. `previous` is the claim before them, which "it" may point to."""
    claims: list[Claim] = []
    clauses = _clauses(tokens)
    is_question = tokens[-1].text == "?"
    for clause in clauses:
        claim = _claim(clause, claims[-1] if claims else previous, is_first=not claims)
        if _is_unreal(clause, claims[-1] if claims else None, is_question, is_alone=len(clauses) == 1):
            claim = replace(claim, mood=Mood.UNREAL)
        elif claims and clause.opener in ("", "that") and claims[-1].verb in _DOUBTS:
            claim = replace(claim, cues=claim.cues | Cue.HEDGED)
        claims.append(claim)
    return claims


def _pieces(tokens: list[Token]) -> list[_Clause]:
    """Cut wherever a clause might begin."""
    pieces = [_Clause("^", [])]
    for position, token in enumerate(tokens):
        current = pieces[-1]
        following = tokens[position + 1] if position + 1 < len(tokens) else token
        if token.tag in (Tag.AND, Tag.OPENER) or token.text in _BREAKS or _opens_clause(token, following, current):
            if current.tokens:
                pieces.append(_Clause(token.text, []))
            elif token.tag is not Tag.MARK:
                current.opener = token.text
        elif _is_new_subject(token, current):
            pieces.append(_Clause("", [token]))
        elif token.tag is not Tag.MARK:
            current.tokens.append(token)
    return [piece for piece in pieces if piece.tokens]


def _opens_clause(token: Token, following: Token, current: _Clause) -> bool:
    if token.text == "that" and current.tokens:
        is_verb = following.tag in (Tag.AUXILIARY, Tag.MODAL) or following.entry.verb > following.entry.noun
        return following.tag in (Tag.SELF, Tag.PRONOUN, Tag.DETERMINER, Tag.NAME) or is_verb
    if token.text == "once":
        return following.tag in (Tag.SELF, Tag.PRONOUN)
    return token.text in ("after", "before", "until", "till", "as") and following.tag is Tag.SELF


def _is_new_subject(token: Token, current: _Clause) -> bool:
    said = [earlier for earlier in current.tokens[-6:] if earlier.tag is not Tag.ADVERB]
    if not said or (len(said) == 1 and said[0].tag in (Tag.AUXILIARY, Tag.MODAL)):
        return False
    if token.tag is Tag.SELF or token.text in ("he", "she", "they"):
        return True
    may_be_subject = token.tag in (Tag.DETERMINER, Tag.NAME) or token.text in ("it", "there")
    return may_be_subject and said[-1].tag is Tag.WORD and said[-1].entry.lemma in _TAKES_A_CLAUSE


def _clauses(tokens: list[Token]) -> list[_Clause]:
    """Join each piece that has no verb to the clause before it or, failing that, to the one after."""
    clauses: list[_Clause] = []
    waiting: list[list[Token]] = []
    condition = ""
    for piece in _pieces(tokens):
        is_aside = piece.tokens[0].text == "speaking"
        may_lack_subject = piece.opener != "" and not (clauses and piece.opener in ("(", "or"))
        piece.verb_at = None if is_aside else find_verb(piece.tokens, may_lack_subject=may_lack_subject)
        if piece.verb_at is not None:
            piece.lead, piece.opener = waiting, condition or piece.opener
            clauses.append(piece)
            waiting, condition = [], ""
        elif clauses and not waiting and not is_aside and piece.opener not in ("but", "so", ";"):
            link = piece.tokens[0]._replace(text=piece.opener, cue=Cue.NONE, amount=None)
            link = link._replace(tag=Tag.AND if piece.opener in ("and", "or") else Tag.MARK)
            clauses[-1].tokens += [link, *piece.tokens] if piece.opener else piece.tokens
        else:
            waiting.append(piece.tokens)
            condition = piece.opener if piece.opener in _CONDITIONS else condition
    if waiting and not clauses:
        return [_Clause("^", waiting[-1], None, waiting[:-1])]
    return clauses


def _is_unreal(clause: _Clause, governor: Claim | None, is_question: bool, *, is_alone: bool) -> bool:
    if clause.opener in _CONDITIONS:
        return True
    first = next((token for token in clause.tokens if token.tag is not Tag.ADVERB), clause.tokens[0])
    is_inverted = first.tag in (Tag.AUXILIARY, Tag.MODAL) and clause.opener not in _RELATIVES
    has_subject = any(token.tag in (Tag.SELF, Tag.PRONOUN) for token in clause.tokens[1:3])
    if is_inverted and (is_question or has_subject):
        return True
    if is_question and (is_alone or (governor is None and clause.opener in _QUESTION_WORDS)):
        return True
    if governor is None or clause.opener not in ("", "that"):
        return False
    return governor.verb in _IMAGINES or (governor.verb in _DOUBTS and (governor.denies or not governor.is_state))


def _claim(clause: _Clause, previous: Claim | None, *, is_first: bool) -> Claim:
    tokens, at = clause.tokens, clause.verb_at
    chain = Chain("") if at is None else read_chain(tokens, at)
    before, earlier = phrases_of(tokens[: at or 0])
    phrases, when = phrases_of(tokens[chain.end :])
    lead = [token for piece in clause.lead for token in piece]
    cues = chain.cues | _cues(tokens[: chain.end + 2], ~Cue.NONE) | _cues(tokens, ~Cue.NEGATED) | _cues(lead, _CARRIED)
    when |= earlier | {token.text for token in lead if token.amount and token.amount.kind == "occasion"}
    if before:
        subject = _subject(before, previous)
    else:
        subject = _unspoken_subject(clause, chain, previous, is_first=is_first)
        cues |= previous.cues & Cue.FORMER if previous and clause.opener == "and" and not is_first else Cue.NONE
    if clause.opener == "and" and subject == ME and clause.lead:
        phrases += [replace(phrase, role="with") for phrase in phrases_of(clause.lead[-1])[0][-1:]]
    if any(token.text in _TASK_LABELS for token in lead):
        chain.mood, subject = Mood.TASK, ME
    if when & _PASSING and chain.tense is Tense.PRESENT and not cues & (Cue.CHANGED | Cue.NOW):
        cues |= Cue.PASSING
    if any(token.text == "almost" for token in tokens[: chain.end]):
        chain.mood = Mood.UNREAL
    particles = tuple(token.text for token in tokens[chain.end : chain.end + 4] if token.text in _PARTICLES)
    cues = _settled(cues, chain, phrases)
    return Claim(subject, chain.verb, tuple(phrases), chain.tense, chain.mood, cues, when, particles)


def _cues(tokens: list[Token], allowed: Cue) -> Cue:
    return reduce(or_, (token.cue for token in tokens if token.cue), Cue.NONE) & allowed


def _settled(cues: Cue, chain: Chain, phrases: list[Phrase]) -> Cue:
    if chain.cues & Cue.ENDED and cues & Cue.NEGATED:  # "have not stopped"
        return cues & ~(Cue.ENDED | Cue.NEGATED) | Cue.STILL
    if phrases and phrases[0].determiner == "no":
        cues |= Cue.NEGATED
    if any(phrase.determiner == "another" or "second" in phrase.names for phrase in phrases):
        cues |= Cue.ADDS
    return cues


def _subject(before: list[Phrase], previous: Claim | None) -> Phrase:
    # "With the new hires our team has...": the subject is the last phrase that no preposition introduces.
    start = max((n for n, phrase in enumerate(before) if not phrase.role), default=0)
    subject = replace(joined(before[start:]), role="")
    if before[start].role == "of":  # "one of my" and "two of our" pick some out of many
        subject = replace(subject, determiner="a")
    if subject.text in _THE_USER and not subject.names:
        return ME
    owner, _, owned = subject.text.partition(" ")
    if owner in _THE_USER and owned and not subject.names and subject.determiner == "the":
        return replace(subject, words=subject.words - keys_of(owner), determiner="my", owner="")
    if subject.words or previous is None:
        return subject
    if subject.text in ("he", "she", "they") and not previous.is_mine and previous.subject.words:
        return previous.subject
    return _topic(previous) or subject if subject.text == "it" else subject


def _topic(claim: Claim) -> Phrase | None:
    """The thing that "it" is likeliest to mean after this claim."""
    if claim.subject.words and not claim.is_mine:
        return claim.subject
    return next((replace(phrase, role="", amounts=()) for phrase in claim.phrases if phrase.words - ME.words), None)


def _unspoken_subject(clause: _Clause, chain: Chain, previous: Claim | None, *, is_first: bool) -> Phrase:
    if previous and not is_first and clause.opener in _RELATIVES:
        things = [phrase for phrase in previous.phrases if phrase.words] or [previous.subject]
        return replace(things[-1], role="", amounts=())
    first = clause.tokens[clause.verb_at or 0]
    leads = [found for piece in clause.lead if (found := phrases_of(piece)[0]) and piece[0].text != "speaking"]
    if leads and (first.entry.form == "s" or first.tag is Tag.AUXILIARY or clause.opener in _RELATIVES):
        return joined(leads[-2:][0])
    if previous and not is_first and clause.opener in ("and", "but"):
        chain.mood = previous.mood if chain.mood is Mood.ASSERTED else chain.mood
        return previous.subject
    if clause.verb_at is None:
        return Phrase()
    if first.entry.form == "base" and first.tag is not Tag.MODAL:
        chain.mood = Mood.REQUEST
    return ME
