"""Recognise values by their form: prices, measures, durations, frequencies, dates, times and addresses."""

import re
from collections.abc import Callable

from wdma_core.text.claims.model import Amount
from wdma_core.text.dates import DAY_NUMBER, DAY_SUFFIX, MONTHS, SHORT_MONTH, WEEKDAYS, YEAR_NUMBER
from wdma_core.text.numbers import NUMBER_WORDS

_UNITS = {
    "duration": "ms millisecond=ms s sec=s second=s min minute=min h hr=h hour=h day night=day week month year yr=year",
    "money": "dollar=$ usd=$ buck=$ euro=€ eur=€ € gbp=£ quid=£ yen=¥ rupee=₹ franc chf krona kr cent",
    "pounds": "pound lb=pound",
    "weight": "kg kilo=kg kilogram=kg g gram=g mg milligram=mg mcg oz ounce=oz ton tonne=ton iu",
    "length": "km kilometer=km kilometre=km mile meter=m metre=m cm mm inch inches=inch ft foot=ft feet=ft yard px",
    "volume": "l liter=l litre=l ml gallon",
    "data": "kb mb gb tb kib=kb mib=mb gib=gb byte gig=gb gigabyte=gb terabyte=tb",
    "speed": "mbps gbps kbps mph kph rps qps fps hz ghz bpm wpm",
    "temperature": "degree ° °c °f",
    "percent": "% percent=%",
}
_UNIT_OF = {
    unit.partition("=")[0]: (kind, unit.rpartition("=")[2]) for kind, units in _UNITS.items() for unit in units.split()
}
_SCALES = {"k": 1e3, "thousand": 1e3, "hundred": 100, "million": 1e6, "m": 1e6, "billion": 1e9}
_WORD_VALUES = NUMBER_WORDS | {"a": 1, "an": 1, "once": 1, "twice": 2, "other": 2, "half an": 0.5}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_PERIODIC = {"daily": "day", "nightly": "day", "weekly": "week", "monthly": "month", "yearly": "year"} | {
    "annually": "year",
    "hourly": "hour",
    "quarterly": "quarter",
    "biweekly": "fortnight",
    "fortnightly": "fortnight",
}

_SPELLED = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_DIGITS = r"[0-9]{1,12}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,6})?"
_NUMBER = rf"(?:{_DIGITS}(?:(?:-|–| to )[0-9]{{1,6}}(?= [a-z]))?|(?:{_SPELLED})(?:-(?:{_SPELLED}))?\b)"
_SCALED = rf"{_NUMBER}(?:k\b| (?:hundred|thousand|million|billion)\b)?"
_MONTH = rf"(?:{'|'.join(MONTHS)}|{SHORT_MONTH})"
_DAY = DAY_NUMBER + DAY_SUFFIX
_YEAR = f"(?:,? {YEAR_NUMBER})?"
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_PERIOD = r"(?:second|minute|hour|day|night|week|fortnight|month|quarter|year)"
_UNIT = "|".join(sorted(_UNIT_OF, key=len, reverse=True))

# The first form that fits wins. `occasion` says when something happened and is no value.
_FORMS = {
    "email": r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}",
    "url": r"https?://[^\s<>\"')]{0,300}[\w/]",
    "ip": r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}",
    "occasion": rf"(?:{_NUMBER}|an?|a few|a couple of|several) {_PERIOD}s? (?:ago|back)"
    rf"|(?:this past|last|this|next) (?:{_PERIOD}|weekend|morning|afternoon|evening|spring|summer|autumn|fall|winter)"
    rf"|(?<!the )(?:last|this) (?:{_WEEKDAY}|(?!may){_MONTH})|yesterday|today|tonight",
    "window": rf"(?:in|over|during|within) the (?:last|past) (?:{_NUMBER} |few |couple of )?{_PERIOD}s?",
    "date": rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|{_MONTH}\.? {_DAY}(?![:.][0-9]){_YEAR}|{_DAY} (?:of )?{_MONTH}{_YEAR}"
    rf"|[0-3]?[0-9]/[0-3]?[0-9](?:/[0-9]{{2,4}})?|(?-i:{'|'.join(month.title() for month in MONTHS)}){_YEAR}|tomorrow",
    "phone": r"\+?(?:\([0-9]{2,4}\) ?|[0-9]{1,4}[ -]){0,3}[0-9]{3,4}[ -][0-9]{4,6}",
    "clock": r"[0-9]{1,2}(?::[0-9]{2}){0,2} ?(?:[ap]m|[ap]\.m\b\.?|o'clock)|[0-9]{1,2}(?::[0-9]{2}){1,2}|noon|midnight",
    "weekday": rf"(?:(?:every other|every|next|(?:first|second|third|last)) )?{_WEEKDAY}s?",
    "frequency": rf"(?:once|twice|{_NUMBER} (?:times|days)) (?:an?|per|each|every) (?:{_NUMBER} )?{_PERIOD}s?"
    rf"|every (?:other |{_NUMBER} )?{_PERIOD}s?|{'|'.join(_PERIODIC)}",
    "age": rf"{_NUMBER}[ -](?:years?|months?)[ -]old",
    "version": r"v?[0-9]{1,4}(?:\.[0-9]{1,4}){2}|v[0-9]{1,4}(?:\.[0-9]{1,4})?",
    "money": rf"[$€£¥₹] ?{_SCALED}m?",
    "measure": rf"(?:{_SCALED}(?<!19[0-9]0)(?<!20[0-9]0)[ -]?|{_SCALED}[ -]|(?:half an|an?) (?={_PERIOD}))"
    rf"(?!(?<= )(?:s|second(?!s))\b)(?:{_UNIT})s?",
    "score": r"[0-9]{1,2}-[0-9]{1,2}(?! [a-z]{2,20}s\b)",
    "ordinal": rf"[0-9]{{1,3}}(?:st|nd|rd|th)|{'|'.join(_ORDINALS)}",
    "number": rf"(?!(?-i:[0-9]{{1,2}}K)\b){_SCALED}\+?|twice",
}
_RATE = rf"(?:(?: an?| per| each| every|/) ?(?P<per>{_PERIOD})\b)?"
_AMOUNT = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{form})" for kind, form in _FORMS.items()) + rf")(?![\w%]|\.[0-9]){_RATE}", re.I
)
_FIRST_WORDS = frozenset(
    "a an half this last next yesterday today tonight tomorrow in over during within noon midnight every once twice "
    "several jan feb mar apr jun jul aug sep sept oct nov dec http https".split()
).union(NUMBER_WORDS, MONTHS, WEEKDAYS, (f"{day}s" for day in WEEKDAYS), _ORDINALS, _PERIODIC)
_DECADE = re.compile(r"(?:the|.my) [0-9]0s\b")
_PIECES = re.compile(rf"{_DIGITS}|half an|[a-z]+|[^\w\s,.-]")


def amount_at(text: str, start: int, word: str) -> tuple[Amount, int] | None:
    """Read the value that begins at `start` with `word` (in lower case), and return it with its end."""
    if word.isalpha() and word not in _FIRST_WORDS:
        return None
    match = _AMOUNT.match(text, start)
    if match is None or _DECADE.match(text, max(0, start - 4), match.end() + 1):
        return None
    kind = next(kind for kind in _FORMS if match[kind])
    per = (match["per"] or "").lower().replace("night", "day")
    return _read(kind, match[kind].lower())._replace(per=per), match.end()


def _read(kind: str, written: str) -> Amount:
    pieces = _PIECES.findall(written)
    if kind == "date":
        parts = {piece[:3] if piece.isalpha() else piece.lstrip("0") for piece in re.findall(r"[0-9]+|[a-z]+", written)}
        return Amount(
            kind,
            frozenset(
                parts - {"of", "st", "nd", "rd", "th"}
                if pieces[-1].isalpha() or not written[0].isdigit() or " " in written
                else {written}
            ),
        )
    if kind in ("money", "measure", "number", "age", "ordinal"):
        return _quantity(kind, pieces)
    return Amount(kind, frozenset(_PARTS[kind](written, pieces) if kind in _PARTS else {written}))


def _number(pieces: list[str]) -> float:
    if pieces[0] in _ORDINALS:
        return _ORDINALS.index(pieces[0]) + 1
    if pieces[0][0].isdigit():
        value = float(pieces[0].replace(",", ""))
    else:
        value = sum(NUMBER_WORDS.get(piece, 0) for piece in pieces[:2]) or _WORD_VALUES.get(pieces[0], 1)
    return value * next((_SCALES[piece] for piece in pieces[1:3] if piece in _SCALES), 1)


def _quantity(kind: str, pieces: list[str]) -> Amount:
    unit = "time" if pieces == ["twice"] else ""
    if kind == "money":
        unit, pieces = pieces[0], pieces[1:]
    elif kind == "measure":
        last = "degree" if "°" in pieces else pieces[-1]
        kind, unit = _UNIT_OF.get(last) or _UNIT_OF[last.removesuffix("s")]
    number = _number(pieces)
    # "3.10" and "3.1" are one price but two versions.
    written = pieces[0] if kind == "number" and "." in pieces[0] and len(pieces) == 1 else f"{number:.12g}"
    if kind in ("number", "age", "ordinal"):
        return Amount(kind, frozenset({written}), unit, number=number)
    return Amount(kind, frozenset({written, unit}), number=number)


def _clock(written: str, pieces: list[str]) -> set[str]:
    numbers = [str(int(piece)) for piece in re.findall("[0-9]+", written)] or ["12"]
    half = {"pm"} if "p" in written or written == "noon" else {"am"} if "m" in written else set()
    hour, *rest = numbers
    if 12 < int(hour) < 24:
        hour, half = str(int(hour) - 12), {"pm"}
    return {":".join([hour, *(rest or ["0"])]), *half}


def _frequency(written: str, pieces: list[str]) -> set[str]:
    period = _PERIODIC.get(written) or pieces[-1].removesuffix("s").replace("night", "day")
    times = 1 if pieces[0] == "every" else _number(pieces[:1])
    between = _number(pieces[-2:-1]) if len(pieces) > 2 else 1
    return {f"{times / between:.3g}/{period}"}


def _weekday(written: str, pieces: list[str]) -> set[str]:
    return {" ".join(piece.removesuffix("s") for piece in pieces if piece not in ("every", "next"))}


_PARTS: dict[str, Callable[[str, list[str]], set[str]]] = {
    "clock": _clock,
    "frequency": _frequency,
    "weekday": _weekday,
    "version": lambda written, pieces: {written.removeprefix("v")},
    "phone": lambda written, pieces: {"".join(filter(str.isdigit, written))},
}
