"""Secrets known by what they are called: "my password is ...", `API_KEY=...`, `"token": "..."`."""

import re
from collections.abc import Iterator

from wdma_core.text.secrets.shapes import Span

_PASSWORD = (
    r"pass[ _-]?(?:word|phrase|code)|passwd|passwort|contraseña|mot de passe|wachtwoord|пароль"
    r"|(?<![a-z])(?:pwd?|senha|cv[vc]2?)|(?<=[a-z]_)pass|(?:card|bank|atm|debit)[ _-]?pin(?:[ _](?:code|number))?"
    r"|(?:seed|recovery)[ _-]phrase"
)
_KEY = (
    r"(?:api|access|secret|private|auth|signing|encryption|master|account|subscription|client|app|wi-?fi|wpa2?)"
    r"[ _-]?key|secret(?:[ _-]key[ _-]base)?|token|credentials?"
)
_NAME = re.compile(rf"(?:(?P<password>{_PASSWORD})|{_KEY})(?![^\W\d])", re.IGNORECASE)
_STRETCH, _LONGEST_NAME = 1000, 64
_HARMLESS_BEFORE = re.compile(
    r"(?:(?:page|next|prev|continuation|cursor|sync|idempotency|pagination|[be]os|pad|unk)[ _-]?(?=token)"
    r"|(?:door|gate|garage|building|entry|locker|lockbox|alarm|meeting)(?:'s)?[ _-]?(?=pass[ _-]?code))",
    re.IGNORECASE,
)

_ASSIGNS = re.compile(
    r"""(?:\\?["'])?[\]*]{0,2}(?:: ?(?:str|string|String))?"""
    r"""[ \t]{0,20}(?::=|=>|[:=：])(?![=:])\*{0,2}[ \t]{0,20}|>(?=[^<\s]{1,200}</)"""
)
_SAYS = re.compile(
    r"(?: (?:for|to|of|on|at|in|i|we)(?: [\w'’@./-]{1,40}){1,5}?)??"
    r"(?:['’]s| (?:is|was|ist|es|est|é|will be|should be|remains"
    r"|(?:has been |was |is )?(?:changed|reset|set|updated) to))"
    r"(?: (?:now|still|just|simply|actually|currently))?(?: ?:\s{0,4}| {1,4})",
    re.IGNORECASE,
)
_SETS = re.compile(r"(?: (?:for|of|on)(?: [\w'’@./-]{1,40}){1,4}?)?(?: from (?P<old>\S{1,80}))? to:? ", re.IGNORECASE)
_SETTING_VERB = re.compile(r"\b(?:chang|(?:re)?set|updat|rotat|switch)\w*(?: [\w'’-]+){0,4} $", re.IGNORECASE)
_BESIDE = re.compile(r"(?: -| –|,)? ")
_NAMED_AFTER = re.compile(r"(?P<value>\S{4,80}) (?:is|as) (?:my|the|our|your|his|her|their)(?: [\w-]{1,20}){0,2} $")

_QUOTED = re.compile(
    r"""[bfru]?(?:\\"(?P<a>[^"\\\n]{1,300})\\"|"(?P<b>(?:[^"\\\n]|\\.){1,4000}+)"|'(?P<c>[^'\n]{1,4000})'"""
    r"""|`(?P<d>[^`\n]{1,300})`|[“‘«](?P<e>[^”’»\n]{1,300})[”’»])"""
)
_BARE = re.compile(r"""(?:(?![&;,]\w{1,40}=|</)[^\s"'`\\]){1,4000}+""")
_STANDS_IN = re.compile(
    r"\[redacted|[$%]\{?[A-Za-z_]+\}?%?$|\$[{(]|\{.*\}?$|<|%\(?\w*\)?s$|[*x•.…_-]+$|your[ _-]|\w+://|[~.]?/\w+/"
    r"|(?:none|null|nil|true|false|undefined|str|string|bytes|int|bool|text|any|secretstr|optional|redacted)$",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z]+)+$|[(\[]")
_ASSIGNMENT = re.compile(r"[\w-]+=.")
_COMPLAINT = re.compile(
    r" (?:required|invalid|incorrect|too (?:short|long|weak|common))\b|\b(?:must|cannot) (?:be|have|contain) "
)
_MEASURE = re.compile(r"\d{1,3}(?:$|\+|-\d{1,3}$|-[a-z]+$)|(?:base64|sha-?\d+|md5|argon2\w*|utf-?8)\b", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_]{1,30}(?:[ -][^\W\d_]{1,30}){0,23}")
_CLAUSE_END = re.compile(r"""[ \t]*(?:$|[\n\r,;.!)"'&]|\\n)| (?:and|but|so|if|for|now|btw|please|which|by|in|on)\b""")

_FUNCTION_WORDS = frozenset(
    """a an the my your our his her its their this that these those it i you we they he she not no never always also
    too very so quite really just still now only in on at to of for from with without by as under over about like and
    or but if when than what which where how who why is are was be been has have can will must should may there here
    something anything nothing one some any all more less up out off down behind inside below above
    el la de le les un une der die das ein nicht zu muy trop""".split()
)
_DESCRIBES = re.compile(
    r"\w{2,}(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|ary)|(?:in|un)?(?:correct|valid|secure|safe|known|set)|wrong|right"
    r"|weak|strong|long|short|simple|easy|hard|good|bad|fine|ok|okay|empty|blank|secret|private|public|same|different"
    r"|new|old|lost|gone|due|sent|reset|kept|hidden|shown|given|written|stolen|broken|forgotten|optional|mandatory"
    r"|unique|complex|random|important|enough|ready|case|case-\w+|plaintext|confidential|present|absent|common"
    r"|continue|proceed|login|better|(?:long|short|strong|weak|saf|old)er",
    re.IGNORECASE,
)


def is_secret_field(name: str, value: str) -> bool:
    """Tell whether a field of structured data, by its name and its value, holds a secret."""
    found = [match for match in _NAME.finditer(name) if match.end() == len(name.rstrip("0123456789"))]
    return bool(found) and not _is_harmless(found[0]) and _is_literal_secret(value, bool(found[0]["password"]))


def stated_spans(text: str) -> Iterator[Span]:
    """Yield where `text` gives the value of something it calls a password, key or token."""
    covered = 0
    for name in _names_in(text):
        if name.start() >= covered and not _is_harmless(name):
            for span in filter(None, _candidates(text, name, bool(name["password"]))):
                covered = max(covered, span[1])
                yield span


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """Search a stretch at a time, since no other thread runs during a search, and this pattern is a slow one."""
    start = 0
    while start < len(text):
        end = reached = start + _STRETCH
        for name in _NAME.finditer(text, start, end + _LONGEST_NAME):
            if name.start() < end:
                reached = max(end, name.end())
                yield name
        start = reached


def _candidates(text: str, name: re.Match[str], is_password: bool) -> Iterator[Span | None]:
    before = text[max(0, name.start() - 120) : name.start()]
    if link := _ASSIGNS.match(text, name.end()) or _SAYS.match(text, name.end()):
        yield _value_at(text, link.end(), is_password)
    elif (link := _SETS.match(text, name.end())) and _SETTING_VERB.search(before):
        yield _value_at(text, link.end(), is_password)
        if link["old"]:
            yield _value_at(text, link.start("old"), is_password)
    elif link := _BESIDE.match(text, name.end()):
        yield _value_at(text, link.end(), is_password, must_look_random=True)
    if is_password and before.endswith(" ") and (earlier := _NAMED_AFTER.search(before)):
        yield _value_at(text, name.start() - len(before) + earlier.start(), is_password, must_look_random=True)


def _is_harmless(name: re.Match[str]) -> bool:
    nearby = _HARMLESS_BEFORE.finditer(name.string, max(0, name.start() - 16), name.end())
    return any(match.end() == name.start() for match in nearby)


def _value_at(text: str, start: int, is_password: bool, *, must_look_random: bool = False) -> Span | None:
    """Return the span of the value that starts at `start`, unless it is code, a stand-in or a description."""
    if quoted := _QUOTED.match(text, start):
        group = quoted.lastgroup or 0
        value = quoted[group]
        is_secret = _is_literal_secret(value, is_password) and (not must_look_random or _looks_random(value))
        return quoted.span(group) if is_secret else None
    bare = _BARE.match(text, start)
    if not bare or _CODE.match(bare[0].rstrip(".,;:)")):
        return None
    if must_look_random and _ASSIGNMENT.match(bare[0]):
        return None
    value = bare[0].rstrip(".,;:?)]}")
    if not _is_literal_secret(value, is_password) or (_MEASURE.match(value) and not _is_card_code(text, start)):
        return None
    if _looks_random(value) or not is_password:
        return start, start + len(value)
    return None if must_look_random else _plain_words_at(text, start)


def _is_card_code(text: str, start: int) -> bool:
    return bool(re.search(r"cv[vc]", text[max(0, start - 12) : start], re.IGNORECASE))


def _is_literal_secret(value: str, is_password: bool) -> bool:
    if _STANDS_IN.match(value) or value != value.strip():
        return False
    if is_password:
        return len(value) >= 3 and not _NAME.fullmatch(value.strip(":")) and not _COMPLAINT.search(value)
    has_digit = any(char.isdigit() for char in value)
    is_long_enough = len(value) >= (8 if has_digit else 20)
    return is_long_enough and " " not in value and _looks_random(value) and not _CODE.match(value)


def _looks_random(value: str) -> bool:
    """Tell a value from an ordinary word: it has a digit, a sign or a capital inside it."""
    if re.search(r"\d|[a-z][!@#$%^&*+=~]+\w|^[!@#$%^&+=~]\w|\w[@#$%^&+~]", value):
        return True
    return bool(re.search(r"[a-z][A-Z]", value)) or (len(value) >= 24 and value.isalpha())


def _plain_words_at(text: str, start: int) -> Span | None:
    """A password of plain words ends its clause and, unlike "too short" or "expired", describes nothing."""
    run = _WORDS.match(text, start)
    words: list[str] = []
    for word in run[0].split(" ") if run else ():
        if word.lower() in _FUNCTION_WORDS:
            break
        words.append(word)
    end = start + len(" ".join(words))
    if not words or not _CLAUSE_END.match(text, end):
        return None
    if len(words) < 4 and any(_DESCRIBES.fullmatch(word) for word in words):
        return None
    return start, end
