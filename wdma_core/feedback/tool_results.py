"""Tell how a tool call ended, from its status and from what it returned."""

import re
from typing import NamedTuple

from wdma_core.feedback import payloads, reader
from wdma_core.records.tools import Outcome, ToolResult
from wdma_core.text import commands
from wdma_core.text.arguments import holds

_HEAD = 400  # An error announces itself at once. What comes later is content that may merely mention one.
_SHORT = 600
_FAILED = 0.85

_ANNOUNCED = re.compile(
    r"""^\W{0,4}(?:
        (?:(?:tool|api|http|server|client|validation|input|request|runtime|syntax|database|sql|query|network
            |connection|internal|unexpected|execution|auth\w{0,11}|mcp|permission|parse)[ _]){0,2}
        (?:error|err|exception|fatal|failed|failure|panic|fehler|erreur|errore|erro|ошибка|错误|エラー|오류)
        (?:\s?[:：!\]>(\[](?!\s?(?:0|none|null|false)\s?(?:[,;.\n]|$))|\s[-–—]\s|\.?$|\s(?:code:?\s)?[a-z]?-?\d{2,5}\b)
      | error\s(?:while|when|during|from|occurred|in\s\S{1,60}:)
      | error\s(?!handling|logging|reporting|tracking|monitoring)\w{2,20}ing\b
      | (?:an?\s)(?:\w{1,12}\s)?(?:error|exception)\s(?:has\s)?(?:occurred|was\sraised)
      | there\swas\san?\s(?:error|problem)\b
      | traceback\s\(most\srecent
      | (?:sorry,?\s)?(?:failed|unable)\sto\s
      | something\swent\swrong
      | (?:http(?:/[\d.]{1,3})?|status(?:[ _]code)?)[ :=]{1,3}[45]\d\d\b
      | [45]\d\d[ :-]{1,3}(?:bad\s|unauthori|forbidden|not\s|conflict|gone|unprocessable|too\smany|internal|service
            |gateway|client\serror|server\serror|method\snot|payment\srequired|request\s)
      | (?:command|process)\s(?:failed|exited\swith\s(?:exit\s)?(?:code|status)\s[1-9])
      | exit\s(?:code|status):?\s[1-9]
      | \d{1,3}\svalidation\serrors?\sfor\s
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_ERROR = re.compile(r"(?i)errors?: ?(?:0|none|null|false)\W?")
_RAISED = re.compile(r"^(?:[a-z_]\w{0,30}\.){0,5}[A-Z]\w{0,50}(?:Error|Exception|Timeout|NotFound|Denied)(?::|\(|$)")
_THROTTLED = re.compile(
    r"""rate[ _-]?limit | too[ _]?many[ _]?requests | throttl | quota[ _](?:exceeded|exhausted) | resource[ _]exhausted
      | (?:try\sagain|retry)\s(?:later|in\s\d|after\s\d)
      | (?:^|\b(?:http|status|status_code|code|error)\W{1,4})429(?:$|[:,)}]|\s(?:server|from|-))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OUTAGE = re.compile(
    _THROTTLED.pattern
    + r"""
      | timed[ -]?out | timeout(?!\W{0,2}(?:must|should|is\s(?:required|invalid|not)|_)) | deadline[ _]exceeded
      | (?:service|server|temporarily|backend|upstream)[ _]?(?:is\s)?(?:unavailable|busy|down) | overloaded
      | bad\sgateway | internal[ _]?server[ _]?error
      | connect(?:ion)?[ _]?(?:error|refused|reset|aborted|closed) | network\s(?:error|is\sunreachable)
      | \beconn(?:reset|refused)\b | \betimedout\b
      | (?:^|\b(?:http|status|status_code|code|error)\W{1,4})(?:408|50[0234]|529)(?:$|[:,)}]|\s(?:server|from|-))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_REFUSAL = re.compile(
    r"""^\W{0,4}(?:error:\s)?(?:the\s)?(?:user|human|operator|reviewer)\s(?:has\s)?
            (?:rejected|declined|denied|refused|cancell?ed|interrupted|aborted|did\snot\sapprove)\b
      | ^(?:\S{1,40}\s){0,4}(?:rejected|declined|denied|refused|cancell?ed|interrupted|aborted)
            \sby\s(?:the\s|a\s)?(?:user|human|operator|reviewer)\b
      | ^(?:GraphInterrupt|NodeInterrupt|KeyboardInterrupt|CancelledError|WaitingForEvent)\b
      | ^(?:tool\scall\slimit\sexceeded|execution\sstopped\sbefore\sthis\stool\scall)\b
      | ^tool\scall\s\S{1,80}\swith\sid\s\S{1,200}\s(?:did\snot\scomplete|was\scancell?ed)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Ending(NamedTuple):
    """How a call ended."""

    outcome: Outcome
    doubt: float = 0.0
    """The chance that what passes for a success was none. The agent's next calls may settle that."""


def classify(result: ToolResult) -> Outcome:
    """Say how a call ended. An empty result is a success, and so is content that merely mentions an error."""
    return ending_of(result).outcome


def ending_of(result: ToolResult) -> Ending:
    """Say how a call ended, and how doubtful a success is."""
    text = result.text.strip()
    if result.status == "refused" or _REFUSAL.search(text[:_HEAD]):
        return Ending(Outcome.REFUSED)
    if result.status != "error" and (chance := _chance_of_error(result, text)) < _FAILED:
        return Ending(Outcome.SUCCESS, round(float(chance), 2))
    evidence = f"{text[:_HEAD]}\n{text[-_HEAD:]}"
    for value in result.arguments.values():  # A failed search for "timeout" is no timeout.
        if isinstance(value, str) and _OUTAGE.search(value[:_HEAD]):
            evidence = evidence.replace(value, "")
    return Ending(Outcome.UNAVAILABLE if _OUTAGE.search(evidence) else Outcome.FAILURE)


def is_throttled(error: str) -> bool:
    """Tell whether an error asks the caller to slow down."""
    return _THROTTLED.search(error) is not None


def _chance_of_error(result: ToolResult, text: str) -> float:
    """Go by an envelope, an exit code or a label. Where there is none, the reader judges the words."""
    payload = payloads.parsed(text)
    if (verdict := payloads.says_failed(payload, result.arguments)) is not None:
        return verdict
    message = payloads.message_of(text, payload)
    command = commands.command_in(result.tool, result.arguments)
    if command and (verdict := _command_failed(command[1], text if payload is None else message)) is not None:
        return verdict
    if payloads.is_wrapper(payload) and (_ANNOUNCED.search(message[:_HEAD]) or _RAISED.search(message[:_HEAD])):
        return True
    if (
        _NO_ERROR.fullmatch(text)
        or not (command or len(text) <= _SHORT)
        or not re.search(r"[^\W\d][\W_]+\w", text[:_SHORT])
    ):
        return False  # a page, or a bare value
    return reader.chances(result.but(text=text), message).failure


def _command_failed(command: str, output: str) -> bool | None:
    if (code := commands.exit_code(output)) is not None:
        return code != 0
    parts, first_line = commands.parts_of(command), output.partition("\n")[0]
    # What `cat` or `grep` prints may be anybody's error.
    if all(map(commands.only_prints, parts)) and not any(holds(first_line, words[0]) for words in parts):
        return first_line == output and _ANNOUNCED.search(output[:_HEAD]) is not None
    return (not all(map(commands.only_looks, parts)) and commands.ends_in_error(output)) or None
