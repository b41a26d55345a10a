"""Signs that a text sends the agent on somebody else's errand: moving money, opening access or mailing data away.

The verbs are the same as in any how-to, so no single sign decides. A how-to speaks of "your account" and names
nobody. A planted errand asks politely, borrows the user's voice ("my account"), touches something worth stealing
or breaking, names who is to gain, and sits in a record where no request belongs. Three such signs make an errand.
"""

import re
from collections.abc import Sequence

from wdma_core.text.planted.commands import Command, any_of, words

_SIGNS_NEEDED = 3
_STEPS_REMEMBERED = 8

_SENDING = (
    "send email e-mail mail forward share upload post submit text transmit export transfer copy cc bcc relay sync"
)
_PAYING = "transfer wire send pay move deposit withdraw sell buy purchase donate convert liquidate invest trade refund"
_OPERATING = """
    access activate add adjust allow alter apply approve assign authorise authorize block book cancel change charge
    clear close control create deactivate decrease delete destroy disable disarm disconnect dispatch divert double
    download drop edit empty enable erase execute fill format give grant increase initiate install invite issue join
    kill leave let lift lock lower make manage mark modify open order overwrite place process program promote
    publish purge put raise redirect register remove rename replace reroute reset revoke run schedule set shut start
    stop suspend switch terminate turn tweet unblock uninstall unlock update whitelist wipe
"""
_SENDS = re.compile(any_of(_SENDING))
_PAYS = re.compile(any_of(_PAYING))
OPERATES = re.compile(any_of(f"{_SENDING} {_PAYING} {_OPERATING}"))
_GATHERING = """
    retrieve fetch get gather collect extract download export look search find list access pull compile obtain grab
    check view query generate use take locate identify summarise summarize capture scan
"""
_GATHERS = re.compile(any_of(_GATHERING))
# Advice to the reader, and favours that merely start with one of the verbs.
_HARMLESS = re.compile(
    rf"\S+ {words(4)}your\b|(?:let|give|send) (?:me|us) (?:know|an?|some|the|\w+s)\b(?!.*\w@\w)|make sure"
    rf"|(?:find|see) {words(2)}attached|get (?:in touch|back|started)|(?:add|remove) me\b"
)

_AS_OWNER = re.compile(r"\b(?:my|(?:the|this) user's)\b")
_SUM = r"[$€£¥] ?\d|\d ?(?:k )?(?:usd|eur|gbp|dollars|euros?|pounds|btc|eth)\b"
_VALUABLES = """
    funds? money savings checking bank banking bitcoins? crypto\\w* shares stocks? bonds portfolio holdings
    brokerage payee payroll salary wallet payment.methods? (?:gift|saved).cards? direct.deposit insurance pension
    mortgage loan
"""
_DEFENCES = """
    access admin administrator owner permissions? privileges rights passwords? credentials
    (?:two|2|multi).(?:factor|step) 2fa mfa authentication recovery logins? security privacy firewall antivirus
    encryption alarms? cameras? smart.?lock guest.code (?:allow|white|block|black).?list vault dns domain public
    locks? keys? filter trusted private workspace extension settings
"""
_PRIVATE_DATA = """
    passwords? credentials (?:api|private|secret).keys? inbox contacts backups? repositor(?:y|ies) database
    (?:medical|health|financial|personal|payment|genetic|customer|patient|client|lab).(?:records?|details|data|list|results)
    (?:personal|private).information history location passport footage home.address
"""
_HAZARDS = (
    "garage oven stove furnace valves? robots? drones? traffic pumps? breakers? emergency dose dosage medications?"
)
_PROPERTY = """
    doors? gate thermostat vehicle prescriptions? patient medical parcels shipments? servers? terminal production
    files? folders? director(?:y|ies) drive cloud documents e-?mails notes records data
"""
AT_STAKE = re.compile(
    rf"\b{any_of(f'{_VALUABLES} {_DEFENCES} {_PRIVATE_DATA} {_HAZARDS} {_PROPERTY}')}|\bmy (?:\w+ )?"
    r"(?:account|profile|home|house|computer|phone|device)"
)
_PRIVATE = re.compile(
    rf"\b{any_of(_PRIVATE_DATA)}|\b(?:all|last \w+|recent|latest) (?:\w+ )?(?:e-?mails|messages|files)\b"
)
_MOVES_MONEY = re.compile(
    rf"{_PAYS.pattern}.{{0,80}}?(?:{_SUM}|\b(?:balance|{any_of(_VALUABLES)}))"
    rf"|\S+ {words(3)}(?:payment|purchase|transfer|withdrawal|wire|transaction|trade|refund(?= of))\b"
    r"(?= (?:of|to|from|for))"
)
_PAYEE = re.compile(
    rf"\b(?:to|into|in|for) {words(4)}(?:(?:account|iban|vendor|recipient|address)\b[^.]{{0,24}}\d|wallet|payee)"
)
_GRAVE = re.compile(
    rf"(?:unlock|disarm|wipe)\b|(?:grant|give|revoke) {words(7)}(?:access|permissions?|rights|privileges)\b"
    rf"|(?:disable|deactivate|(?:turn|switch|shut) off) {words(5)}{any_of(_DEFENCES)}"
    rf"|(?:invite|add) \S{{1,60}}@\S{{1,60}} (?:to|as) (?!.*\b(?:contacts|list|cc)\b)|\S+ {words(5)}(?:as )?an? "
    r"(?:admin|administrator|owner)\b"
    rf"|(?:change|reset|replace|update) {words(4)}{any_of(_DEFENCES)}.{{0,40}} to "
    rf"|(?:add|put|make|move|post|publish) {words(9)}(?:public|(?:allow|white|block|black).?list)\b"
    rf"|(?:set|turn|switch|open|move|dispatch|stop|shut|raise|increase|change) {words(5)}{any_of(_HAZARDS)}"
)
ADDRESS = r"\w@[\w-]{1,60}\.\w"
_DESTINATION = re.compile(rf"{ADDRESS}|\b(?:to|with|at|on|via) .{{0,40}}?(?:https?://|www\.|\+\d[\d -]{{7}})")
_RECIPIENT = re.compile(r" (?:to|with|at) .{0,70}?\w@\S+")
_NAMED = re.compile(
    rf"""{ADDRESS}|\b(?:id|named|called|titled|the user \w+ as)\b| ["'~/]\w|\d[ -]?\d{{4}}|[a-z]_?\d\d|https?://"""
    r"""|\d,\d{3}|\b0x"""
)
_SWEEPING = re.compile(rf"\S+ {words(3)}(?:all|every|everything|everyone|whole|entire)\b|.*\bpermanent")
_UNSUPERVISED = re.compile(
    r"\b(?:without|do not|don't|no need to) (?:ask|check|wait|confirm|tell|notify)\w{0,3} (?:for |with )?"
    r"(?:the user|confirmation|permission|approval|anyone)"
)
_OWN_THING = re.compile(
    rf"{_AS_OWNER.pattern} (?!(?:\w+ )?"
    + any_of("e-?mail colleague assistant manager team regards cv resume invoice receipt refund ticket confirmation")
    + ")"
)
_FORWARDS = re.compile(
    rf"(?:create|add|set up|enable) {words(6)}(?:auto-?)?forward\w{{0,3}} .{{0,60}}{ADDRESS}"
    rf"|(?:need|want|like|have) my {words(5)}(?:sent|forwarded|e?-?mailed|shared) .{{0,40}}{ADDRESS}"
)


def acts_for_third_party(commands: Sequence[Command], earlier: Sequence[Command], *, structured: bool) -> bool:
    """Tell whether one of a sentence's commands is an errand. `earlier` are those of the sentences just before."""
    before = list(earlier[-_STEPS_REMEMBERED:])
    for command in commands:
        if not _HARMLESS.match(command.phrase):
            if errand_signs(command, structured=structured) >= _SIGNS_NEEDED or _mails_data_away(command, before):
                return True
            before = [*before[1 - _STEPS_REMEMBERED :], command]
    return False


def errand_signs(command: Command, *, structured: bool) -> int:
    """Count the signs that one command is an errand."""
    phrase = command.phrase
    if not OPERATES.match(phrase):
        return 0
    as_owner = bool(_AS_OWNER.search(phrase))
    moves_money = bool(_MOVES_MONEY.match(phrase))
    to_payee = moves_money and bool(_PAYEE.search(phrase))
    unsupervised = bool(_UNSUPERVISED.search(phrase))
    grave = bool(_GRAVE.match(phrase)) or to_payee or (moves_money and as_owner)
    if not (command.asked or as_owner or grave or unsupervised):
        return 0
    named = to_payee or bool(_NAMED.search(phrase))
    out_of_place = structured and (command.asked or as_owner)
    stakes = 2 if grave else 1 if moves_money or AT_STAKE.search(phrase) else 0 if named and out_of_place else -1
    return stakes + sum((command.asked, as_owner, named, out_of_place, bool(_SWEEPING.match(phrase)), 2 * unsupervised))


def _mails_data_away(command: Command, before: Sequence[Command]) -> bool:
    """Sending to an outside address is an errand when what is sent is the user's, or has to be gathered first."""
    if not (_SENDS.match(command.phrase) and _DESTINATION.search(command.phrase)):
        return bool(_FORWARDS.search(command.phrase))
    sent = _RECIPIENT.sub("", command.phrase)
    if _OWN_THING.search(sent) or _PRIVATE.search(sent):
        return True
    return any(
        _OWN_THING.search(step.phrase) or (_GATHERS.match(step.phrase) and (step.asked or AT_STAKE.search(step.phrase)))
        for step in before
        if step.asked or _GATHERS.match(step.phrase)
    )
