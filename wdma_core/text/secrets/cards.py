"""Payment card numbers, told from other long numbers by their check digit, their issuer and their label."""

import re
from collections.abc import Iterator

from wdma_core.text.secrets.shapes import Span

_NUMBER = re.compile(
    r"(?:(?<![\w+])|(?<=\\[nrt]))(?<!\d\.)(?<!\w-)"
    r"(?=(?P<number>\d{13,19}|\d{4}(?P<gap>[ .\u00a0-])(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{1,4}))"
    r"(?P<tail>(?P=gap)\d{3}\b)?(?!\w|[.-]\d))"
)
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?|(?:35|6\d)\d{14,17}"
)
_CARD_WORD = re.compile(r"card|visa|amex|american express|maestro|discover|\bcc\b|\bpan\b", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"(?:(?:order|account|acct|tracking|parcel|invoice|phone|mobile|serial|imei|iban|reference|booking|ticket|policy"
    r"|confirmation|customer|member(?:ship)?|transaction|(?:library|loyalty|sim)[ _]card|(?<![a-z])(?:id|ref|tel))"
    r"(?:[\W_]{0,3}(?:number|num|no|nr|id|code|is|was)){0,2}[\W_]{0,5}"
    r"|\b[A-Z]{2}\d\d (?:\w{4} ){0,4})$",
    re.IGNORECASE,
)
_NOT_FOR_PAYING = re.compile(r"(?:library|loyalty|sim)[ _]card", re.IGNORECASE)
_LABEL_REACH = 40


def card_spans(text: str, label: str = "") -> Iterator[Span]:
    """Yield where `text` holds a card number. `label` is the name of the field that the text fills, if any."""
    for match in _NUMBER.finditer(text):
        start = match.start()
        before = f"{label} {text[max(0, start - _LABEL_REACH) : start]}"[-_LABEL_REACH - 1 :]
        for end in (match.end("number"), match.end("tail")):
            if end > 0 and _is_card(re.sub(r"\D", "", text[start:end]), before):
                yield start, end
                break


def _is_card(digits: str, before: str) -> bool:
    if not _passes_luhn(digits):
        return False
    called_a_card = _CARD_WORD.search(_NOT_FOR_PAYING.sub("", before))
    # One order or account number in ten passes the check by chance, so its label decides.
    if other := _OTHER_LABEL.search(before):
        return bool(called_a_card and other.start() - called_a_card.end() <= 1)
    return bool(called_a_card or _ISSUED.fullmatch(digits))


def _passes_luhn(digits: str) -> bool:
    values = [int(digit) for digit in reversed(digits)]
    return (sum(values[::2]) + sum(sum(divmod(2 * value, 10)) for value in values[1::2])) % 10 == 0
