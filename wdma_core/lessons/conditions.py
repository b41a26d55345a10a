"""Reduce an error to its template: the same words for the same fault, whoever met it."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from wdma_core.feedback.payloads import error_message
from wdma_core.text.arguments import last_name, leaves, occurrences, spelled
from wdma_core.text.commands import error_line

_READ = 2000
_WORDS = 28
_CHARACTERS = 200

# What frameworks and validators wrap around a tool's own message.
_WRAPPING = re.compile(
    r"""^Error\sinvoking\stool\s\S{1,80}\swith\skwargs\s.{0,1500}?\swith\serror:
      | Please\sfix\s(?:your\smistakes|the\serror\sand\stry\sagain)\.?
      | \d{1,3}\svalidation\serrors?\sfor\s\S{1,80}
      | \[type=[^\n]{0,600}\]
      | For\sfurther\sinformation\svisit\s\S{1,200}""",
    re.VERBOSE | re.DOTALL,
)
_LABEL = re.compile(
    r"^\W{0,4}(?:(?i:error|fatal|failed|exception)(?: executing tool \S{1,80}?)?\s?[:!\]-]"
    r"|[\w.]{1,60}(?:Error|Exception)(?::|\(['\"]))\s*"
)
_TOKEN = re.compile(r"[^\s,;()\[\]{}<>\"'`=]+")
_NUMBER = re.compile(r"[$€£¥]?-?\d[\d,]{0,20}(?:\.\d{1,9})?%?")
_STANDARD = re.compile(r"(?i)(?:iso|rfc|utf|sha|base|ipv|e\.|v|alpha|int|float|uuid|oauth)-?\d{1,4}|2fa|s3|md5")
_STANDARD_BEFORE = re.compile(r"(?i)\b(?:iso|rfc|http|status)\W{1,2}$")
_STATUS = re.compile("|".join(f"{status.value} {status.phrase}" for status in HTTPStatus))
_BOUND_BEFORE = re.compile(
    r"(?i)(?:\b(?:at most|at least|up to|max(?:imum)?|min(?:imum)?|limit|limited to|exceeds?|between(?: \d{1,9} and)?"
    r"|(?:more|less|fewer|greater|longer|shorter|larger) than|or equal to)"
    r"(?: [a-z]{1,12}){0,2}?(?: of| is)?:?|[<>]=?) ?$"
)
_MONEY = re.compile(r"(?i)[$€£¥]|\b(?:amount|price|balance|cost|fee|total|funds?|pa(?:y|id)\w{0,5}|credit|usd|eur)\b")
_MAY_BE_LITERAL = re.compile(r"(?<!\w)['`][^'`]{1,80}['`](?!\w)|(?<=[^.!?] )[^\W\da-z_][\w/:-]{0,60}")
_NOTATION = re.compile(r"[YMDHST/:-]{2,30}|ISO|RFC|HTTP|UTC|URL|JSON|API|ID|Input|Field|'\[\w{1,60}\]'")
_MASK = re.compile(r"\[[\w -]{1,60}\]")


def condition_of(error: str, arguments: Mapping[str, Any], *, keep_bounds: bool = True) -> str:
    """Return the error without the call's values or any id or amount. A limit that the tool states may stay."""
    text = _mask_arguments(plain_error(error), arguments)
    bounds = keep_bounds and not _MONEY.search(text)
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    text = _TOKEN.sub(lambda token: _mask_token(token, keep_bounds=bounds), text).replace('"', "'")
    short = " ".join(text.split()[:_WORDS])[:_CHARACTERS]
    return short.rstrip(". ") if short == text else f"{short}…"


def bare_condition(error: str, calls: list[dict[str, Any]]) -> str:
    """Return a condition fit for other users: also without limits, quotations, or words that may be names."""
    arguments = {str(index): call for index, call in enumerate(calls)}
    names = {last_name(path) for path, _ in leaves(arguments)}
    condition = condition_of(error, arguments, keep_bounds=False)
    return _MAY_BE_LITERAL.sub(
        lambda found: found[0] if found[0].strip("'`") in names or _NOTATION.fullmatch(found[0]) else "[value]",
        condition,
    )


def signature(condition: str) -> str:
    """Return what two conditions share when they are the same fault."""
    return " ".join(re.findall(r"[^\W\d_]+", _MASK.sub(" ", condition).casefold()))


def plain_error(error: str) -> str:
    """Return the tool's own message on one line."""
    text = error_message(error)
    if "\n" in text and not _WRAPPING.search(text[:_READ]):
        text = error_line(text)
    text = " ".join(_WRAPPING.sub(" ", text[:_READ]).split())
    for _ in range(3):
        text = _LABEL.sub("", text)
    return re.sub(r"['\"]\)$", "", text) if text.count(")") > text.count("(") else text


def stated_bounds(error: str) -> list[float]:
    """Return the limits that an error states, unless they are sums of money."""
    if _MONEY.search(error):
        return []
    found = re.finditer(r"(?<![\w.])\d{1,9}(?:\.\d{1,9})?\b", re.sub(r"(?<=\d),(?=\d{3})", "", error))
    return [float(number[0]) for number in found if _BOUND_BEFORE.search(_before(number))]


def _mask_arguments(text: str, arguments: Mapping[str, Any]) -> str:
    strings = [(path, value) for path, value in leaves(arguments) if isinstance(value, str) and len(spelled(value)) > 1]
    for path, value in sorted(strings, key=lambda leaf: -len(leaf[1])):
        folded = text.lower() if text.isascii() else text
        for start, end in reversed(list(occurrences(folded, value.lower() if text.isascii() else value))):
            if text[start - 1 : start] + text[end : end + 1] != "[]":
                text = f"{text[:start]}[{last_name(path)}]{text[end:]}"
    return text


def _mask_token(token: re.Match[str], *, keep_bounds: bool) -> str:
    word = token[0].rstrip(".:!?")
    tail = token[0][len(word) :]
    if re.search(r"\w@\w|://\w|^[~.]{0,2}/\w", word):
        return f"[address]{tail}"
    if not re.search(r"\d", word) or _STANDARD.fullmatch(word):
        return token[0]
    if not _NUMBER.fullmatch(word):
        return f"[value]{tail}"
    standard = len(word) <= 4 and (
        _STANDARD_BEFORE.search(_before(token)) or _STATUS.match(token.string, token.start())
    )
    bound = keep_bounds and len(word) <= 5 and _BOUND_BEFORE.search(_before(token))
    return token[0] if standard or bound else f"[number]{tail}"


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 60) : match.start()]
