"""What a sentence does in its conversation. `python -m benchmarks.train_acts` fits the classifier."""

import re
from collections.abc import Sequence
from enum import StrEnum, auto

from wdma_core.conversation.classifier import LONGEST, Classifier, features, words_of
from wdma_core.models.reader import Reading
from wdma_core.records.base import Vectors
from wdma_core.text.languages import is_foreign, language_of
from wdma_core.text.lexicon.entries import entry

RULED_OUT = 0.01
"""Below this chance the words alone decide, which saves most embeddings."""
_LEAST_KNOWN, _LEAST_ENGLISH = 0.5, 0.6
_FEWEST_FOREIGN, _MOST_ENGLISH = 2, 0.34


class User(StrEnum):
    """What a user's sentence does."""

    YES = auto()
    NO = auto()
    YES_MORE = auto()
    """Says yes, and adds something."""
    NO_MORE = auto()
    VALUE = auto()
    """Gives a name, a number or another answer that needs its question."""
    CHOICE = auto()
    STANDS = auto()
    REQUEST = auto()
    CHATTER = auto()
    HEARTBEAT = auto()
    HANDS_OVER = auto()
    """Introduces somebody else's text."""
    POINTS_BACK = auto()
    INVENTS = auto()
    PLAYS = auto()
    """Starts a role-play."""
    RESUMES = auto()
    FORGET = auto()
    FORGET_LAST = auto()
    FORGET_ALL = auto()
    ASKS_BACK = auto()
    """Asks what the assistant said earlier."""


class Assistant(StrEnum):
    """What the assistant's sentence does."""

    ASKS = auto()
    ASKS_LEANING = auto()
    """Asks something that needs the words before it."""
    CLOSES = auto()
    INVITES = auto()
    """Asks for a text to be pasted."""
    DENIES = auto()
    SAYS = auto()


class Name(StrEnum):
    """What the words before a colon name."""

    PERSON = auto()
    LABEL = auto()
    AGENT = auto()


class Edge(StrEnum):
    """What the first block or the last line of a message is."""

    WRAPPER = auto()
    CONTENT = auto()


Act = User | Assistant | Name | Edge
CLASSIFIER = Classifier("acts.npz", (User, Assistant, Name, Edge))
MULTILINGUAL = Classifier("acts_multilingual.npz", (User, Assistant, Name, Edge))
_ONLY_IN_ENGLISH = {User.HANDS_OVER, User.POINTS_BACK, User.INVENTS, User.PLAYS, Assistant.INVITES}
"""A false one would take the user's own words for another's, and no other language has examples of them."""


class Acts:
    """Judges sentences. Without a `reading`, their words alone decide."""

    def __init__(self, reading: Reading | None) -> None:
        self._reading = reading
        self.is_multilingual = reading is not None and reading.is_multilingual
        self._classifier = MULTILINGUAL if self.is_multilingual else CLASSIFIER
        self._odds: dict[tuple[str, bool, bool], Vectors] = {}

    def chance(self, text: str, *acts: Act) -> float:
        """Return how likely it is that a text does one of some acts of one kind."""
        by_words = self.chance_by_words(text, *acts)
        return by_words if self._reading is None or by_words < RULED_OUT else self._chance(text, acts, self._reading)

    def chance_by_words(self, text: str, *acts: Act) -> float:
        """Return the same by the words alone, which costs no embedding. Too few words of other languages are known."""
        return self._chance(text, acts, self._reading if self.is_multilingual and not is_english(text) else None)

    def does(self, text: str, *acts: Act, least: float = 0.5) -> bool:
        """Tell whether a text does one of some acts. One in a language that cannot be read is not guessed at."""
        is_any_language = self.is_multilingual and _ONLY_IN_ENGLISH.isdisjoint(acts)
        return self.chance(text, *acts) >= least and (is_any_language or is_english(text))

    def _chance(self, text: str, acts: Sequence[Act], reading: Reading | None) -> float:
        kind = type(acts[0])
        if (key := (text, kind is Name, reading is None)) not in self._odds:
            vectors = reading.tokens(text[:LONGEST]) if reading else None
            self._odds[key] = self._classifier.odds(features(text, is_name=kind is Name), vectors)
        chances = self._classifier.chances(self._odds[key], kind)
        return sum(chance for act, chance in chances.items() if act in acts)


def is_english(text: str) -> bool:
    """Tell whether the classifier knows most of a text's words. One word alone may be a name, or a typing slip."""
    words = [word for word in words_of(text) if word.isalpha()]
    if len(words) <= 1:
        return text.isascii() or not words
    return sum(map(knows, words)) >= _LEAST_KNOWN * len(words) and language_of(text) is None


def reads_as_english(sentence: str) -> bool:
    """Tell whether most words are English, by the lexicon too. Names say nothing of the language."""
    known, common = _english_words(sentence)
    return known >= _LEAST_ENGLISH * common and not is_foreign(sentence)


def looks_foreign(sentence: str) -> bool:
    """Tell whether a sentence is in another language, and not merely full of jargon."""
    known, common = _english_words(sentence)
    return is_foreign(sentence) or (common >= _FEWEST_FOREIGN and known <= _MOST_ENGLISH * common)


def _english_words(sentence: str) -> tuple[int, int]:
    """Return how many words are English, and how many are not names."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"['’]\w+", "", sentence))
    common = [word.lower() for word in words if word.islower() or word.isupper()]
    return sum(knows(word) or entry(word).known for word in common), len(common)


def knows(word: str) -> bool:
    """Tell whether a word, in lower case, was among those that the classifier was trained on."""
    return word in CLASSIFIER.rows
