"""Read the user's next message as a verdict on the answer before it."""

import re
from enum import Enum, auto

from wdma_core.text import sentences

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


def awaits_reply(answer: str) -> bool:
    """Tell whether the assistant stopped to ask for something, and has not finished."""
    return any(
        _ASKS.search(sentence) and not _OFFERS_MORE.search(sentence) for sentence in sentences.sentences_of(answer)
    )


def signs_off(message: str) -> bool:
    """Tell whether the user is thanking the assistant for a finished job."""
    return _THANKS.search(message[:40]) is not None and not _YES.search(message)


def _questions(answer: str) -> list[str]:
    return [sentence for sentence in sentences.sentences_of(answer) if sentence.endswith("?")]
