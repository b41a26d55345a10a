"""The forms that an argument's value can take, in words that a lesson can use."""

import re
from collections.abc import Callable
from typing import Any

_Test = Callable[[Any], bool]


def _like(pattern: str) -> _Test:
    compiled = re.compile(pattern)
    return lambda value: isinstance(value, str) and len(value) < 2000 and compiled.fullmatch(value) is not None


def _of_type(*types: type) -> _Test:
    return lambda value: type(value) in types


_DAY, _MONTH = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])"
_DATE, _TIME = rf"\d{{4}}-{_MONTH}-{_DAY}", r"\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"

# A value in one of these forms is telling whatever stood there before. The most specific come first.
_TELLING: dict[str, _Test] = {
    "as a list": _of_type(list),
    "as an object": _of_type(dict),
    "as true or false": _of_type(bool),
    "as a whole number": _of_type(int),
    "as a number": _of_type(int, float),
    "as an ISO 8601 time with a time zone": _like(rf"{_DATE}T{_TIME}(?:Z|[+-]\d\d:?\d\d)"),
    "as YYYY-MM-DDTHH:MM:SS": _like(rf"{_DATE}T\d\d:\d\d:\d\d"),
    "as YYYY-MM-DDTHH:MM": _like(rf"{_DATE}T\d\d:\d\d"),
    "as YYYY-MM-DD HH:MM": _like(rf"{_DATE} {_TIME}"),
    "as YYYY-MM-DD": _like(_DATE),
    "as YYYY/MM/DD": _like(rf"\d{{4}}/{_MONTH}/{_DAY}"),
    "as YYYYMMDD": _like(rf"(?:19|20)\d\d{_MONTH}{_DAY}"),
    "as YYYY-MM": _like(rf"(?:19|20)\d\d-{_MONTH}"),
    **{f"as DD{s}MM{s}YYYY": _like(rf"{_DAY}[{s}]{_MONTH}[{s}]\d{{4}}") for s in "/.-"},
    **{f"as MM{s}DD{s}YYYY": _like(rf"{_MONTH}[{s}]{_DAY}[{s}]\d{{4}}") for s in "/-"},
    "as 24-hour HH:MM": _like(r"\d\d:\d\d"),
    "as HH:MM:SS": _like(r"\d\d:\d\d:\d\d"),
    "as an ISO 8601 duration": _like(r"PT?\d[\dYMWDTHS]{1,20}"),
    "as an IANA time zone (Area/City)": _like(r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/\S+"),
    "as + and digits only, with the country code": _like(r"\+\d{7,15}"),
    "as an email address": _like(r"[^\s@]+@[^\s@]+"),
    "as a full https:// URL": _like(r"https://\S+"),
    "as a full URL": _like(r"[a-z]{2,10}://\S+"),
    "as an absolute path": _like(r"/.*"),
    "as a hex colour (#RRGGBB)": _like(r"#[0-9a-fA-F]{6}"),
    "as a UUID": _like(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    **{f"as a {n}-letter upper-case code": _like(rf"[A-Z]{{{n}}}") for n in (2, 3)},
    "as a 2-letter lower-case code": _like(r"[a-z]{2}"),
    "with a further part after a comma": _like(r"[^\W\d][\w .'-]{0,40}, ?[^\W\d][\w ]{0,20}"),
    "as a string": _of_type(str),
}
# These say something only when the same content was written both ways.
_SPELLINGS: dict[str, _Test] = {
    **{f"as {n} digits, padded with zeros": _like(rf"\d{{{n}}}") for n in range(2, 13)},
    "as digits only": _like(r"\d+"),
    "in upper case, without spaces or punctuation": _like(r"[A-Z\d]+"),
    "in lower case, without spaces or punctuation": _like(r"[a-z\d]+"),
    "in lower case, with hyphens between words": _like(r"[a-z\d]+(?:-[a-z\d]+)*"),
    "in lower case, with underscores between words": _like(r"[a-z\d]+(?:_[a-z\d]+)*"),
    "in upper case": lambda value: isinstance(value, str) and value == value.upper(),
    "in lower case": lambda value: isinstance(value, str) and value == value.lower(),
    "with a capital first letter": lambda value: isinstance(value, str) and value[:1].isupper(),
    "without spaces": _like(r"\S+"),
    "with a hyphen": lambda value: isinstance(value, str) and "-" in value,
    "without punctuation": _like(r"[\w ]+"),
}


def telling_form(before: Any, after: Any) -> str | None:
    """Name the well-known form that `after` has and `before` lacks."""
    found = [form for form, test in _TELLING.items() if test(after) and not test(before)]
    if len(found) > 1 and "MM" in found[0] and "MM" in found[1]:
        return _day_month_order(before, after, found)
    return next(iter(found), None)


def spelling_form(before: Any, after: Any) -> str | None:
    """Name the way `after` spells the same content as `before`."""
    if not (isinstance(before, str) and isinstance(after, str)) or _content(before) != _content(after):
        return None
    padded = after.startswith("0") and not before.startswith("0")
    only_case = before.casefold() == after.casefold()
    for form, test in _SPELLINGS.items():
        if ("padded" in form and not padded) or (only_case and "case, " in form):
            continue
        if test(after) and not test(before):
            return form
    return None


def has_form(value: Any, form: str) -> bool:
    """Tell whether a value is in a form that one of the functions above named."""
    test = _TELLING.get(form) or _SPELLINGS.get(form)
    return test is not None and test(value)


def _content(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold().lstrip("0")


def _day_month_order(before: Any, after: str, forms: list[str]) -> str | None:
    """Tell 03/04 from 04/03 by the date it replaced, and say nothing where that cannot be told."""
    iso = re.match(r"\d{4}\D(\d\d)\D(\d\d)", str(before))
    if not iso or iso[1] == iso[2]:
        return None
    return forms[0] if after[:2] == iso[2] else forms[1]
