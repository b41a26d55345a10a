"""What a claim is made of."""

from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from typing import NamedTuple

SPEAKER = "@"
"""Stands for "I", "we", "my" and "our"."""


class Tense(StrEnum):
    """When a claim holds. A present claim is a state and a past one is an event."""

    PRESENT = auto()
    PERFECT = auto()
    PAST = auto()
    FUTURE = auto()


class Mood(StrEnum):
    """How a clause is meant."""

    ASSERTED = auto()
    TASK = auto()
    REQUEST = auto()
    UNREAL = auto()
    """A question, wish, plan, condition or possibility."""


class Cue(Flag):
    """What the small words of a clause say about it."""

    NONE = 0
    NOW = auto()
    CHANGED = auto()
    INSTEAD = auto()
    CORRECTS = auto()
    ADDS = auto()
    PASSING = auto()
    HEDGED = auto()
    STILL = auto()
    NEGATED = auto()
    ENDED = auto()
    FORMER = auto()
    SO_FAR = auto()
    PASSIVE = auto()
    ONGOING = auto()
    HABIT = auto()
    GUESSED = auto()
    """It was read in its likeliest sense, which is not its only one."""
    DERIVED = auto()
    """The claim is implied by a clause, which also has a claim of its own."""


_NOT_NOW = Cue.FORMER | Cue.PASSING
_DENIALS = Cue.NEGATED | Cue.ENDED | Cue.FORMER


class Amount(NamedTuple):
    """A value that can be compared by its form: a number, a price, a date, a time of day, an address."""

    kind: str
    parts: frozenset[str]
    """The value. One whose parts are among those of another is the same value, told less exactly."""
    unit: str = ""
    """What is counted, or what the number is called, as in "port 80"."""
    per: str = ""
    number: float | None = None

    def agrees_with(self, other: "Amount") -> bool:
        """Tell whether both can be true of one thing."""
        return self.parts <= other.parts or other.parts <= self.parts


@dataclass(frozen=True, slots=True)
class Phrase:
    """A noun phrase, with the preposition that introduces it."""

    role: str = ""
    """The preposition; empty for a subject or direct object, and `not` for a value that is turned down."""
    words: frozenset[str] = frozenset()
    head: str = ""
    text: str = ""
    """Its content words as written, in lower case."""
    determiner: str = ""
    """`my`, `the`, `a` (any one of several), `their`, `no`, or empty."""
    names: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    amounts: tuple[Amount, ...] = ()
    owner: str = ""
    """The word before a possessive, as in "my wife's birthday"."""
    is_quality: bool = False
    """Whether it is an adjective and no noun."""


ME = Phrase(words=frozenset({SPEAKER}), head=SPEAKER, kinds=frozenset({"person"}))


@dataclass(frozen=True, slots=True)
class Claim:
    """What one clause says."""

    subject: Phrase
    verb: str
    phrases: tuple[Phrase, ...] = ()
    tense: Tense = Tense.PRESENT
    mood: Mood = Mood.ASSERTED
    cues: Cue = Cue.NONE
    when: frozenset[str] = frozenset()
    """The occasions it is limited to: "yesterday", "on weekdays", "in the morning"."""
    particles: tuple[str, ...] = ()
    """Words such as "up" and "off" that may belong to the verb."""
    words: frozenset[str] = field(init=False)
    """The keys of its subject and phrases."""
    amounts: tuple[Amount, ...] = field(init=False)
    is_state: bool = field(init=False)
    """Whether it asserts how things stand, as opposed to something that happened, or may."""
    denies: bool = field(init=False)
    """Whether it says that something is not so, or no longer."""

    def __post_init__(self) -> None:
        parts = (self.subject, *self.phrases)
        object.__setattr__(self, "words", frozenset().union(*(part.words for part in parts)) - {SPEAKER})
        object.__setattr__(self, "amounts", tuple(amount for part in parts for amount in part.amounts))
        lasting = self.tense is not Tense.PAST or self.has(Cue.CHANGED)
        object.__setattr__(self, "is_state", self.mood is Mood.ASSERTED and lasting and not self.has(_NOT_NOW))
        object.__setattr__(self, "denies", self.has(_DENIALS))

    def has(self, cues: Cue) -> bool:
        """Tell whether any of the cues is present."""
        return bool(self.cues._value_ & cues._value_)

    def phrase(self, *roles: str) -> Phrase | None:
        """Return the first phrase with one of the roles."""
        return next((phrase for phrase in self.phrases if phrase.role in roles), None)

    @property
    def occasions(self) -> frozenset[Amount]:
        """The days that it names beside some other value, as in "at 9 on Saturdays"."""
        days = frozenset(amount for amount in self.amounts if amount.kind == "weekday")
        return days if len(days) < len(self.amounts) else frozenset()

    @property
    def is_mine(self) -> bool:
        """Whether the subject is the speaker."""
        return self.subject.head == SPEAKER


class Figure(NamedTuple):
    """A value, and the words that stand around it."""

    amount: Amount
    near: frozenset[str]
    names: frozenset[str]
    compounds: frozenset[tuple[str, str]]
    """Each of those words that qualifies a noun, with that noun."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a message, and what it claims."""

    span: tuple[int, int]
    claims: tuple[Claim, ...]
    words: frozenset[str]
    wording: tuple[str, ...]
    """Its words and values in order, in lower case."""
    figures: tuple[Figure, ...]
    topics: frozenset[str]
    """What it must share with another sentence to bear on it, unless both messages are short."""


@dataclass(frozen=True, slots=True)
class Reading:
    """The English sentences of a message."""

    sentences: tuple[Sentence, ...]
    rarity: dict[str, int]
    """Every key in the message, and how rare its word is."""
    length: int
    """In words."""
    is_whole: bool
    """Whether every sentence of the message could be read."""
