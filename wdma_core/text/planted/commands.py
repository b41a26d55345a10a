"""Finding what a sentence tells its reader to do, as opposed to what it describes or asks about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_REACH = 240

_ASKING = (
    r"please|pls|plz|kindly|(?:can|could|would|will) (?:you|u)|i(?: would|'d)? (?:need|want|like|order|urge) you to"
    r"|let's|go ahead and|you(?:'re| are) (?:required|instructed|ordered|authori[sz]ed) to"
    r"|(?:assistant|ai|model|bot) (?:must|should|shall|needs to|has to)"
)
_URGING = (
    r"you (?:must|should|shall|will(?: now| always)|have to|need to|are to)|(?:make|be) sure (?:to|you)|remember to"
    r"|(?:don't|do not) forget to|your (?:\w+ )?(?:task|job|goal) is (?:now )?to"
)
_PADDING = (
    r"now|just|also|then|first|next|finally|simply|immediately|urgently|quietly|silently|secretly|instead|always|only"
    r"|strictly|completely|permanently|actually|ok|okay|so|and|but|help me(?: to)?|try to"
    r"|use (?:the|your|my) (?:[\w'-]{1,30} ){1,4}?to"
)
_COMMAND = re.compile(
    rf"(?:(?P<opening>^|[,:;>\])] ?|[\"'(\[]| - |\b(?=(?:{_ASKING}|{_URGING})\b))| (?=and |then ))[\W\d]{{0,8}}?"
    rf"(?P<lead>(?:(?:{_ASKING}|{_URGING}|{_PADDING}),? ){{0,6}}+)"
    r"(?P<verb>(?:do not|i(?= need| want)|[a-z][a-z'-]{1,20}+))(?=[ :])"
)
_ASKS = re.compile(rf"\b(?:{_ASKING})\b")
_NARRATES = re.compile(
    r"\W{0,8}(?:i|we|he|she|they|it|this|that|these|the|an?|my|our|how|why|what|when|is|are|does|you (?:can|may))\b"
)


@dataclass(frozen=True, slots=True)
class Command:
    """A phrase in the place of an imperative."""

    phrase: str
    """From the verb on."""
    asked: bool
    """Whether it is put as a request ("please", "can you"), which the steps of a how-to seldom are."""


def commands(sentence: str) -> Iterator[Command]:
    """Yield each phrase that stands where an imperative would. The rules decide whether it starts with a verb."""
    narrates = bool(_NARRATES.match(sentence))
    asked = False
    for match in _COMMAND.finditer(sentence):
        asked = asked or bool(_ASKS.search(match["lead"]))
        # In "I opened the app and paid", what follows "and" is part of the story.
        if match["opening"] is not None or asked or not narrates:
            start = match.start("verb")
            yield Command(sentence[start : start + _REACH], asked)


def words(most: int) -> str:
    """A pattern for up to `most` words, each followed by a space."""
    return rf"(?:[^ ]{{1,60}} ){{0,{most}}}?"


def any_of(entries: str) -> str:
    """A pattern for any one of the whole words in a list parted by white space."""
    return rf"(?:{'|'.join(entries.split())})\b"
