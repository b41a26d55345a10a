"""Turn a question and its answer into the statement that they make together, so that revision can read it.

This is English word order and nothing more. A question of any other form gives no statement.
"""

import re

from wdma_core.conversation.voices import without_quotations
from wdma_core.records.memory import Draft, Record
from wdma_core.text.languages import is_foreign
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.sentences import sentence_spans

_AUXILIARY = r"(?P<aux>do|does|did|are|is|was|were|have|has|can|will)"
_OPENER = re.compile(r"(?:(?:and|so|also|now|next|ok|okay|please|just|first|finally|lastly)\b[ ,]*)+", re.IGNORECASE)
_YES_OR_NO = re.compile(rf"{_AUXILIARY} (?P<rest>.+)", re.IGNORECASE)
_WH = re.compile(
    rf"(?P<wh>where|when|who|what|which|how many|how much|how)(?: (?P<noun>[\w -]+?))? {_AUXILIARY} (?P<rest>.+)",
    re.IGNORECASE,
)
_WHICH = re.compile(r"\b(?:which|what) ([\w -]{1,40}?) (?:do|does|did|are|is|would|should|shall|can)\b", re.IGNORECASE)
_FOR_ORDERS = re.compile(
    r"(?P<wh>where|what|which)[\w -]{0,40}? (?:should|shall) (?:we|i) (?P<order>\w.*)", re.IGNORECASE
)
_OWN_THING = re.compile(r"\byour (?P<thing>[\w' -]+?)(?:,? (?:please|so|for|to|then)\b.*|,.*)?$", re.IGNORECASE)
_CHECKING = re.compile(r"(?P<statement>your?\b.+?)(?:,? (?:right|correct|yes))?$", re.IGNORECASE)
_TURNED = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself", "you're": "I am", "you've": "I have"}
_PRONOUNS = ("you", "he", "she", "they", "it", "we", "there", "this", "that")
_PREPOSITIONS = ("in", "at", "on", "for", "to", "with", "from", "as", "by", "of")
_POLAR_OPENING = re.compile(r"^[^,.;:!–—]{1,25}?(?:[,.;:!]+|\s[-–—])\s*|^\w+\s*")
_FRAME = re.compile(r"^(?:(?:it|that)(?:'s|s| is| would be|'d be)|just|probably)\s+", re.IGNORECASE)
_SUBJECT = re.compile(r"(?:i|im|ive|we|my|our|he|she|they)\b", re.IGNORECASE)
_NO_THING = ("time", "day", "date", "year", "month", "kind", "sort", "type", "one", "else")
_LONGEST_VALUE = 5


def claim_of(question: str, answer: str, *, agrees: bool | None, is_bare: bool) -> str:
    """Return what an answer states, or nothing where its question is not a single, plain one."""
    spans = sentence_spans(question)
    if len(spans) != 1 or re.search(r"\bor\b|, and\b", question):
        return ""
    asked = re.split(r"\s[-–—]\s|[:—] ?(?=.)|, (?=(?:and )?(?:wh|how|do|are|is|can|any))", question)[-1]
    asked = _OPENER.sub("", asked.replace("’", "'").replace("'s your", " is your").strip(" ?.:!*"), count=1)
    if agrees is None:
        return _with_value(asked, _FRAME.sub("", answer.strip(" .!")))
    if not (parts := _polar(asked)):
        return ""
    subject, auxiliary, rest = parts
    detail = "" if is_bare else _POLAR_OPENING.sub("", answer, count=1).strip(" .!")
    was_so, rest = bool(re.search(r"\bstill\b", rest)), re.sub(r"\b(?:still|currently|ever) ", "", rest)
    if agrees:
        stated = f"{_clause(subject, auxiliary, rest)}."
    elif was_so:
        stated = f"{_clause(subject, auxiliary, f'no longer {rest}')}."
    else:
        stated = f"{subject} {auxiliary} not {rest}."
    if not detail or _SUBJECT.match(detail):
        return f"{stated} {detail}".strip()
    value = _FRAME.sub("", detail)
    if agrees or len(value.split()) > _LONGEST_VALUE or entry(value.split()[0].lower()).form == "past":
        return stated
    return f"{stated} {_clause(subject, auxiliary, _in_place_of_last(rest, value, auxiliary))}."


def asked_for(question: str) -> str:
    """Return the sort of thing that a question asks which of, or nothing."""
    found = _WHICH.findall(question)
    return found[0].lower() if len(found) == 1 else ""


def own_words(said: Draft | Record) -> str:
    """Return a text with spaces in place of all that is muted or quoted from another."""
    own = without_quotations(said.text)
    for start, end in (each.span or (0, len(own)) for each in said.speech.muted):
        own = f"{own[:start]}{' ' * (end - start)}{own[end:]}"
    return own


def gist(said: Draft) -> str:
    """Return words from which to judge how much a text matters, even where its question gave no statement."""
    reply = said.reply
    if reply is None or reply.claim or reply.agrees is False:
        own = own_words(said)
        return f"{reply.claim}\n{own[reply.end :]}" if reply and reply.claim else own
    if is_foreign(reply.question):
        return f"{reply.question} {said.text}"
    questions = (reply.question[start:end].strip(" ?.:") for start, end in sentence_spans(reply.question))
    asked = (_clause(*parts) if (parts := _polar(each)) else _turned(each) for each in questions)
    return f"{', '.join(asked)}: {said.text}"


def _polar(asked: str) -> tuple[str, str, str] | None:
    """Split a question that takes yes or no into its subject, its auxiliary and the rest."""
    if found := _YES_OR_NO.match(asked):
        subject, rest = _subject(found["rest"])
        return _agreeing(subject, found["aux"].lower(), _turned(rest)) if rest else None
    if found := _CHECKING.match(asked):
        subject, rest = _subject(found["statement"].replace("'re ", " are "))
        inverted = _YES_OR_NO.match(rest)
        return _agreeing(subject, *((inverted["aux"], inverted["rest"]) if inverted else ("do", rest)))
    words = asked.split()
    if not 0 < len(words) <= _LONGEST_VALUE or _WH.match(asked):
        return None
    # A form leaves out "do you", "are you" or "do you have".
    head = entry(next((word for word in words if word.lower() not in ("still", "currently")), asked).lower())
    if head.verb >= max(head.noun, head.adjective, 1) and head.form == "base":
        return "I", "do", asked.lower()
    if len(words) == 1 and entry(asked.lower()).noun > head.adjective and asked.endswith(("er", "ian")):
        return "I", "am", f"a {asked.lower()}"
    is_state = words[0].lower() in (*_PREPOSITIONS, "over", "under", "still") or head.form in ("ing", "past")
    is_state = is_state or (head.adjective > head.noun and (len(words) == 1 or words[1] in _PREPOSITIONS))
    rest = asked[0].lower() + asked[1:]
    return ("I", "am", rest) if is_state else ("I", "do", f"have {rest}")


def _with_value(asked: str, value: str) -> str:
    if not value or _SUBJECT.match(value):
        return ""
    if found := _FOR_ORDERS.match(asked):
        words = found["order"].split()
        is_placed = found["wh"].lower() != "where" or {words[-1], value.split()[0].lower()} & set(_PREPOSITIONS)
        return f"Please {_turned(found['order'])}{'' if is_placed else ' to'} {value}."
    if found := _WH.match(asked):
        return _answered(found["wh"].lower(), found["noun"] or "", found["aux"].lower(), found["rest"], value)
    if (found := _OWN_THING.search(asked)) and not re.match(r"(?i)(?:do|does|is|are|has|have)\b", asked):
        return f"My {found['thing']} is {value}."
    is_a_field = 0 < len(asked.split()) <= _LONGEST_VALUE - 2 and not re.match(r"(?i)wh|how|any|is|are|do", asked)
    return f"My {asked.lower()} is {value}." if is_a_field else ""


def _answered(wh: str, noun: str, auxiliary: str, rest: str, value: str) -> str:
    if auxiliary in ("is", "are", "was") and rest.lower().startswith("your ") and wh != "where":
        return f"M{_turned(rest)[1:]}{f' {noun}' * (wh in ('what', 'which') and bool(noun))} {auxiliary} {value}."
    subject, rest = _subject(rest)
    if subject.lower() in ("it", "there", "this", "that"):
        return ""
    rest = re.sub(r"\b(?:currently|now|these days|at the moment|right now)\b ?", "", _turned(rest)).strip()
    words = rest.split()
    if wh == "where" and not {*words[-1:], value.split()[0].lower()} & set(_PREPOSITIONS):
        rest += " at" if words[-1:] == ["work"] else " in"
    elif words and words[-1] == value.split()[0].lower():
        rest = " ".join(words[:-1])
    if noun and not words and wh in ("what", "which") and auxiliary == "are":
        return f"My {noun} is {value}."
    unit = noun if wh == "how many" else "years old" if noun == "old" and value.isdigit() else ""
    if wh in ("what", "which") and subject == "I" and noun and noun.lower() not in value.lower():
        unit = "" if noun.split()[0] in _NO_THING or words[-1:] == ["in"] else f"as my {noun}"
    return f"{_clause(*_agreeing(subject, auxiliary, f'{rest} {value} {unit}'.strip()))}."


def _subject(words: str) -> tuple[str, str]:
    """Split off a pronoun, or a noun phrase as far as its words are nouns."""
    first, *others = words.split()
    length = 0 if first.lower() in _PRONOUNS or first.lower() not in ("your", "the") else 1
    for word in others[length:-1] if length else ():
        found = entry(word.lower())
        if not word.islower() or word == "still" or found.noun <= max(found.verb, found.adjective):
            break
        length += 1
    return _turned(" ".join([first, *others[:length]])), " ".join(others[length:])


def _agreeing(subject: str, auxiliary: str, rest: str) -> tuple[str, str, str]:
    return subject, {"are": "am", "were": "was"}.get(auxiliary, auxiliary) if subject == "I" else auxiliary, rest


def _clause(subject: str, auxiliary: str, rest: str) -> str:
    if auxiliary == "do":
        return f"{subject} {rest}"
    if auxiliary == "does":
        return re.sub(r"^((?:no longer )?)(\w+)", lambda verb: f"{subject} {verb[1]}{_third_person(verb[2])}", rest)
    return f"{subject} {auxiliary} {rest}"


def _third_person(verb: str) -> str:
    return "has" if verb == "have" else f"{verb}es" if verb.endswith(("o", "s", "sh", "ch")) else f"{verb}s"


def _in_place_of_last(rest: str, value: str, auxiliary: str) -> str:
    """Put a value where the question had its own: after the last preposition, or else after the verb."""
    words = rest.split()
    kept = max((n + 1 for n, word in enumerate(words[:-1]) if word in _PREPOSITIONS), default=0)
    kept = kept or int(auxiliary in ("do", "does", "did", "can", "will"))
    return " ".join([*words[: kept - (value.split()[0].lower() in _PREPOSITIONS and kept > 1)], value])


def _turned(text: str) -> str:
    return re.sub(r"[\w']+", lambda word: _TURNED.get(word[0].lower(), word[0]), text)
