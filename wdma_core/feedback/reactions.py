"""Read the user's next message as a verdict on the answer before it."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from wdma_core.revision.rules.ellipses import bare_value, corrected_by
from wdma_core.text.claims.parser import read
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_HEAD = 240
_LEAD = r"^\W{0,3}(?:(?:oh|ah|hmm+|um|sorry|wait|actually|well|thanks|thank you|yes|yep|yeah|no|nope)\b\W{1,4}){0,3}"
_IT_IS = r"(?:that|this|it)(?:'s|s| is| was)"
_CORRECTS = re.compile(
    rf"""{_LEAD}(?:
        {_IT_IS.replace(" ", "[ ]")}[ ](?:just[ ]|all[ ]|completely[ ]|totally[ ])?
            (?:wrong|incorrect|false|outdated|out[ ]of[ ]date|no[ ]longer|changed|my[ ]old|the[ ](?:old|wrong)
              |not[ ](?:right|correct|true|it|mine|my|what[ ]I))
      | (?:that|this|it)[ ](?:isn't|wasn't)[ ](?:right|correct|true|it|mine|my|what[ ]I)
      | you(?:'re|[ ]are)[ ](?:wrong|mistaken) | you(?:'ve|[ ]have)?[ ]got[ ](?:that|it)[ ]wrong
      | (?:wrong|incorrect|not[ ]true|not[ ]quite|not[ ]any[ ]?more)(?=[ ]?(?:[.,!;:—-]|$))
      | I[ ](?:never[ ]said|meant(?![ ]to\b)|asked[ ]for|didn't[ ](?:say|mean|ask))
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONFIRMS = re.compile(
    rf"{_LEAD}(?:{_IT_IS} (?:exactly |all |still )?(?:right|correct|true|it|the one)|you(?:'re| are) (?:right|correct)"
    r"|you got it|correct|exactly|spot on|precisely|(?:that|it) worked)(?= ?(?:[.,!;—-]|thank|$))",
    re.IGNORECASE,
)
_RESERVATION = re.compile(r"(?i)\b(?:but|except|however|although|though)\b")
_YES = re.compile(r"(?i)^\W{0,3}(?:yes|yep|yeah|yup|right|indeed)(?= ?(?:[.,!;—-]|$))")
_NO = re.compile(r"(?i)^\W{0,3}(?:no|nope|nah)(?= ?(?:[.,!;—-]|$))(?!\W{1,3}(?:thank|that's (?:all|it|fine)|nothing))")
_RESTATES = re.compile(
    r"(?i)^\W{0,3}(?:no|nope|nah)\W{1,3}(?:it's|it is|my|use|in|not|I (?:said|don't \w+ there))\b"
    r"(?! (?:fine|ok|okay|all right|alright|good|now|yet|today|really|needed|necessary|bad|mistake|fault)\b)"
)
_CHECKS = re.compile(
    r"(?i)\bstill\b(?! (?:want|like (?:me|to)|need|wish|interested))"
    r"|\b(?:right|correct)\?|^(?:is|are) your?\b(?! (?:sure|ready|ok))"
)
_THANKS = re.compile(
    r"(?i)\b(?:thanks|thank you|that's all|that is all|goodbye|bye)\b|^\W{0,3}(?:perfect|great)\W{0,3}$"
)
_ASKS = re.compile(
    r"(?i)\?|\bplease (?:confirm|provide|let me know|tell|choose|specify|select|share)|\bI(?:'ll)? need\b"
)
_OFFERS_MORE = re.compile(r"(?i)anything else|any(?:thing)? (?:other|further|more)|further (?:help|assist|question)")
_JOINTS = re.compile(r"[,;:—]|\b(?:and|but|so|because|since|which)\b")
_CHATTER = frozenset(
    terms_of(
        "told said mentioned noted remember recall know yes sure ok okay right earlier indeed course based according "
        "notes records currently believe think last time let help need anything else"
    )
)


_OBJECTING = frozenset(
    terms_of(
        "oh ah hmm um sorry wait actually well thanks yes nope nah thats wrong incorrect false outdated date longer "
        "changed old right correct true mine mistaken got quite anymore never said mean completely totally"
    )
)
_LAST_CLAUSE = re.compile(r"[,.;:!—]\s*")


class Reaction(Enum):
    """What a message says of the answer before it."""

    CONFIRMS = auto()
    CORRECTS = auto()


def reaction(message: str, answer: str) -> Reaction | None:
    """Tell a verdict from an ordinary reply. "Yes" and "no" are verdicts only where the answer checked a fact."""
    head = message[:_HEAD].replace("’", "'").strip()
    if _CORRECTS.search(head):
        return Reaction.CORRECTS
    questions = _questions(answer)
    checked = bool(questions) and _CHECKS.search(questions[-1]) is not None
    if _NO.search(head) and (checked or (not awaits_reply(answer) and _RESTATES.search(head))):
        return Reaction.CORRECTS
    if (_CONFIRMS.search(head) or (checked and _YES.search(head))) and not _RESERVATION.search(head):
        return Reaction.CONFIRMS
    return None


def disputed_by(message: str, memories: Mapping[str, str]) -> set[str]:
    """Of the memories behind an answer, return the one that an objection is about. Empty when that is unclear.

    An objection that brings up anything else is about that, unless it is another value for what the memory says.
    """
    said = set(terms_of(message)) - _OBJECTING
    if not said:
        return set(memories) if len(memories) == 1 else set()
    value = bare_value(read(message)) or bare_value(read(f"Actually, {_LAST_CLAUSE.split(message.strip(' .!'))[-1]}"))
    about = {
        id
        for id, text in memories.items()
        if said.issubset(terms_of(text)) or (value and corrected_by(read(text), value))
    }
    return about if len(about) == 1 else set()


def only_relays(answer: str, question: str, memories: Iterable[str]) -> bool:
    """Whether an answer says nothing of its own, so that an objection to it must be to the memories behind it."""
    remembered = {term for text in memories for term in terms_of(text)}
    stated = (sentence for sentence in _sentences(answer) if not sentence.endswith("?"))
    clauses = [set(terms_of(clause)) - _CHATTER for sentence in stated for clause in _JOINTS.split(sentence)]
    own = set().union(*clauses) - remembered - set(terms_of(question))
    is_reworded = len(own) <= 1 and all(term.isalpha() for term in own)
    return is_reworded and all(clause & remembered for clause in clauses if clause)


def is_one_statement(text: str) -> bool:
    """Whether "that's wrong" can only mean all of a text."""
    return len(_sentences(text)) == 1


def awaits_reply(answer: str) -> bool:
    """Whether the assistant stopped to ask for something, and has not finished."""
    return any(_ASKS.search(sentence) and not _OFFERS_MORE.search(sentence) for sentence in _sentences(answer))


def signs_off(message: str) -> bool:
    """Whether the user is thanking the assistant for a finished job."""
    return _THANKS.search(message[:40]) is not None and not _YES.search(message)


def _questions(answer: str) -> list[str]:
    return [sentence for sentence in _sentences(answer) if sentence.endswith("?")]


def _sentences(answer: str) -> list[str]:
    return [answer[start:end].strip() for start, end in sentence_spans(answer)]
