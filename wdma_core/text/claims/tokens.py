"""Cut a sentence into words, names and values, and mark the words that only do grammar."""

import re
from enum import Enum, auto
from typing import NamedTuple

from wdma_core.text.claims.amounts import amount_at
from wdma_core.text.claims.cues import cue_phrase_at
from wdma_core.text.claims.model import Amount, Cue
from wdma_core.text.lexicon.entries import Entry, entry, place


class Tag(Enum):
    """What a token does in its sentence."""

    WORD = auto()
    NAME = auto()
    VALUE = auto()
    SELF = auto()
    PRONOUN = auto()
    DETERMINER = auto()
    POSSESSIVE = auto()
    PREPOSITION = auto()
    AUXILIARY = auto()
    MODAL = auto()
    ADVERB = auto()
    AND = auto()
    OPENER = auto()
    MARK = auto()


class Token(NamedTuple):
    """A word, a value, or a fixed phrase such as "no longer"."""

    text: str
    tag: Tag
    entry: Entry
    cue: Cue = Cue.NONE
    amount: Amount | None = None


_CLOSED = {
    Tag.SELF: "i we",
    Tag.PRONOUN: "he she it they you me us him them myself ourselves something anything nothing everything someone "
    "everyone anyone mine ours there",
    Tag.DETERMINER: "the a an my our his her their its your this that these those some any each every another no all "
    "both several many few most other",
    Tag.PREPOSITION: "in on at to from for with of by as into onto about over under above below near behind between "
    "during through per via without off up down out around across along within inside outside beside like than "
    "including against towards toward away after before until till",
    Tag.AUXILIARY: "am is are was were be been being have has had having do does did",
    Tag.MODAL: "will would can could may might should shall must",
    Tag.AND: "and or & plus",
    Tag.OPENER: "but so because since although though while when whenever if unless whether which who whom whose "
    "whereas where how what why given considering",
    Tag.ADVERB: "just really very quite pretty even ever yet then here well only almost much more less rather please "
    "oh hey hi ok okay yes yeah thanks anyway however somewhat super totally back again approximately roughly alas",
}
_TAGS = {word: tag for tag, words in _CLOSED.items() for word in words.split()}
_CONTRACTED = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_UNCONTRACTED = {"can't": "can", "won't": "will", "cannot": "can", "ain't": "is", "shan't": "will"}
_CASUAL = {"im": "i'm", "ive": "i've", "gonna": "going to", "wanna": "want to", "gotta": "have to"} | {
    f"{verb}nt": f"{verb}n't" for verb in "do does did is are was have has ca wo".split()
}
_FOREIGN = frozenset(
    "der das und ist ich nicht mein meine ein eine habe wir mit auf für le les et je est une des du pas mon nous avec "
    "dans el los las es mi una por para con que del yo tengo en il di che sono ho mio não eu meu minha um uma em het "
    "een ik niet mijn och jag är att jeg og er nie jest się".split()
)
_PIECE = re.compile(
    r"`[^`]{1,200}`|\"[^\"]{1,300}\"|(?<!\w)'[^']{2,100}'(?!\w)"
    r"|[$€£¥₹+/]?\w{1,80}(?:[-.'/@&]\w{1,80}){0,12}[+#]{0,2}| - |--|->|[^\w\s*]"
)
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")
_HAS_A_ROLE = re.compile(r" is (?:now )?(?:my|our) ")  # so the "Tom" before it is no tomcat
_REMINDER = re.compile(r"(?i)\b(?:(?:can|could) you )?(?:remind me|don't let me forget) to\b")
_LONGEST_TITLE = 10


def tokens_of(sentence: str) -> list[Token]:
    """Return the tokens of a sentence, or none if it is not English."""
    text = _REMINDER.sub("I need to", sentence.translate(_PLAIN_QUOTES))
    tokens: list[Token] = []
    position = 0
    while piece := _PIECE.search(text, position):
        word, position = piece[0].lower(), piece.end()
        if phrase := cue_phrase_at(text, piece.start(), word):
            written, cue, position = phrase
            is_role = written in ("instead of", "rather than", "in place of")
            tokens.append(
                Token("not" if is_role else written, Tag.PREPOSITION if is_role else Tag.ADVERB, entry(""), cue)
            )
        elif value := amount_at(text, piece.start(), word):
            amount, position = value
            tokens.append(Token(text[piece.start() : position].lower(), Tag.VALUE, entry(""), amount=amount))
        elif len(word) > 2 and word[0] in "`\"'":
            tokens += _quoted(word[1:-1])
        elif word in ("given", "considering") and any(token.tag is Tag.AUXILIARY for token in tokens[-2:]):
            tokens.append(Token(word, Tag.WORD, entry(word)))  # "has given up" opens no clause
        else:
            is_named = _HAS_A_ROLE.match(text, position) is not None and word not in _TAGS
            is_first = not tokens or tokens[-1].text in (":", "-", "•")
            tokens += _words(piece[0], is_first=is_first and not is_named)
    return tokens if _is_english(tokens) else []


def _quoted(inside: str) -> list[Token]:
    """A title or a piece of code is a name. Somebody's quoted speech is nobody's claim."""
    words = re.findall(r"\w+(?:[-.]\w+)*", inside)
    if len(words) > _LONGEST_TITLE:
        return []
    names = [Token(word, Tag.NAME, entry(word)) for word in words if word not in _TAGS or len(words) == 1]
    return [*names, Token(inside[-1], Tag.MARK, entry(""))] if inside[-1] in ",?" else names


def _words(written: str, *, is_first: bool) -> list[Token]:
    word = written.lower()
    if word in _CASUAL:
        return [token for part in _CASUAL[word].split() for token in _words(part, is_first=False)]
    if word in _UNCONTRACTED or word.endswith("n't"):
        return [_token(_UNCONTRACTED.get(word, word[:-3])), Token("not", Tag.ADVERB, entry(""), Cue.NEGATED)]
    base, _, ending = written.rpartition("'")
    if base and ending.lower() in _CONTRACTED:
        return [_token(base, is_first=is_first), _token(_CONTRACTED[ending.lower()])]
    if base and ending.lower() == "s":
        is_verb = base.lower() in _TAGS
        return [_token(base, is_first=is_first), _token("is") if is_verb else Token("'s", Tag.POSSESSIVE, entry(""))]
    if "-" in word and written.islower() and all(entry(part).known or part in _TAGS for part in word.split("-")):
        parts = [part for part in word.split("-") if entry(part).known and (part not in _TAGS or word.count("-") == 1)]
        return [Token(part, Tag.WORD, entry(part)._replace(verb=0)) for part in parts]
    return [_token(written, is_first=is_first)]


def _token(written: str, *, is_first: bool = False) -> Token:
    word = written.lower()
    found = entry(word)
    if not any(character.isalnum() for character in word) and word != "&":
        return Token(word.strip(), Tag.MARK, found)
    if word in _TAGS and (is_first or written.islower() or word in ("i", "&") or (written.istitle() and word != "a")):
        return Token(word, _TAGS[word], found)
    is_capital = not written.islower()
    if is_capital and is_first and written.istitle():
        is_capital = not (found.known or found.form in ("past", "ing")) or (found.rarity > 6 and bool(place(word)))
    if is_capital or not word.replace("-", "").isalpha():
        return Token(word, Tag.NAME, found)
    is_adverb = word.endswith("ly") and (found.adverb > found.adjective + found.noun or not found.known)
    return Token(word, Tag.ADVERB if is_adverb else Tag.WORD, found)


def _is_english(tokens: list[Token]) -> bool:
    grammar = sum(token.tag not in (Tag.WORD, Tag.NAME, Tag.VALUE, Tag.MARK) for token in tokens)
    words = [token for token in tokens if token.tag is Tag.WORD]
    foreign = sum(token.text in _FOREIGN for token in tokens)
    unknown = sum(not token.entry.known for token in words)
    return 2 * foreign + unknown <= grammar + len(words) - unknown
