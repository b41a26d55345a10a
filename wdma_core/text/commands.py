"""Read the calls of shells and code runners: the command, what it is for, and the error in its output."""

import re
from collections.abc import Mapping
from typing import Any

from wdma_core.text.arguments import name_words

CODE_KEYS = ("sql", "cell", "code", "source", "query", "statement", "expression")
_COMMAND_KEYS = ("command", "commands", "cmd", "argv", "command_line", "shell_command", "script", "sql", "cell")
_LOOSE_KEYS = (*CODE_KEYS, "input", "args", "__arg1")  # these hold a command only for a tool that runs things
_SQL = re.compile(r"\s*(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|WITH)\s")
_SHELLS = frozenset("shell bash sh zsh fish terminal console powershell pwsh command cmd cli exec repl".split())
_RUNNERS = _SHELLS.union("python ipython jupyter node execute eval evaluate run interpreter sandbox sql js".split())
_LOOKUPS = frozenset(
    """get search read list find fetch lookup look query retrieve browse ask translate summarize describe check show
    view inspect extract transcribe status info""".split()
)
_LOOKING = frozenset(
    """ls ll dir cat head tail less more grep rg egrep find fd tree pwd which whereis where type file stat wc du df echo
    printenv env whoami id uname date ps lsof ss netstat man diff awk sort uniq cut""".split()
)
_LOOKING_VERBS = frozenset(
    "status log logs diff show list ls ps get describe inspect info view search help version freeze images".split()
)
_PREPARING = frozenset("cd chmod rm mkdir touch ln cp mv sed export source . kill dos2unix".split())
_PREPARING_VERBS = frozenset("install i add ci sync update upgrade pull fetch init start up migrate generate".split())
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z\d_]*=")
_PART = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|&(?!&)|[^;|&\n])+""")

_EXIT = re.compile(
    r"(?im)^\W{0,3}(?:(?:the )?(?:command|process) \w+ (?:with )?)?"
    r"(?:(?:exit(?:ed)?(?: with)?|return|rc)[ _]?(?:code|status)?|status(?=\W{1,3}\d\d?$))"
    r"\W{1,3}(\d{1,3})(?:</\w+>|\W{0,3})$"
)
_RAISED = re.compile(r"(?:^|\s)(?:\w{1,30}\.){0,5}[A-Z]\w{0,50}(?:Error|Exception|NotFound|Denied)(?: \[\w+\])?: \w")
_LABELLED = re.compile(
    r"(?i)(?:^|: |^\W{1,3}|^npm )(?:error|fatal|panic|err!|e)(?:\[\w+\]| [A-Z]{1,3}\d+| \d+.{0,12})?[:\]! ]"
)
_COMPLAINT = re.compile(
    r"(?i)\b(?:no|not|cannot|\w+n't|unable|unknown|unrecogni[sz]ed|invalid|denied|missing|undefined|refus\w+|rejected"
    r"|already|requires?d?|must|unsupported|illegal|unexpected|incorrect|forbidden|blocked|exceeds|too)\b"
)
_NOISE = re.compile(
    r"(?i)^\W*(?:warn|usage:|hint:|note:|at |file \"|traceback|a complete log|see )"
    r"|^npm \w+!? (?:code|errno|path|syscall|a complete)|^=+ "
)
_HEADLINE = re.compile(r"(?i):$|(?:failed|error)\b.{0,25}\b(?:occurred|exception|below)")
_LINES_READ, _TELLING_WORDS = 200, 4


def command_in(tool: str, arguments: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the name of the argument that holds a command or some code, and its text."""
    words = name_words(tool)
    runs_things = not _RUNNERS.isdisjoint(words)
    # Whatever a shell calls its first argument, that is the command.
    first = tuple(arguments)[:1] if not _SHELLS.isdisjoint(words[-1:]) or words == ["run"] else ()
    for key in (*_COMMAND_KEYS, *_LOOSE_KEYS, *first):
        value = arguments.get(key)
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            value = ("\n" if key == "commands" else " ").join(value)
        if isinstance(value, str) and value.strip() and (runs_things or key in _COMMAND_KEYS or _SQL.match(value)):
            return key, value.strip()
    return None


def parts_of(command: str) -> list[list[str]]:
    """Return the words of each simple command in a line, without the variables that are set before it."""
    parts = (part.split() for part in _PART.findall(command.replace("&&", ";")))
    found = [words[next((n for n, w in enumerate(words) if not _ASSIGNMENT.match(w)), 0) :] for words in parts]
    return [words for words in found if words]


def is_lookup(tool: str) -> bool:
    """Tell whether a tool's name says that it only reads."""
    return not _LOOKUPS.isdisjoint(name_words(tool))


def only_prints(words: list[str]) -> bool:
    """Tell whether a simple command is one of those that show files, logs and the state of the machine."""
    return only_looks(words) and (words[0] in (*_LOOKING, "sed") or not {"log", "logs", "diff"}.isdisjoint(words[1:3]))


def only_looks(words: list[str]) -> bool:
    """Tell whether a simple command changes nothing and does no job."""
    asks = not {"--help", "--version", "--list"}.isdisjoint(words) or words[1:] in (["-v"], ["-V"], ["-h"])
    asks |= words[1:] == ["tasks"] or (words[1:] == ["run"] and words[0] in ("npm", "pnpm", "yarn"))
    looks = words[0] in _LOOKING or not _LOOKING_VERBS.isdisjoint(words[1:3]) or words[:2] == ["sed", "-n"]
    return asks or (looks and {">", ">>", "-delete", "-exec"}.isdisjoint(words))


def prepares(words: list[str]) -> bool:
    """Tell whether a simple command sets things up for another."""
    return words[0] in _PREPARING or not _PREPARING_VERBS.isdisjoint(words[1:4])


def exit_code(output: str) -> int | None:
    """Return the exit code that a runner put on a line of its own, before or after the output."""
    lines = output.strip().splitlines()
    found = _EXIT.search("\n".join(lines[-2:] + lines[:1]))
    return int(found[1]) if found else None


def ends_in_error(output: str) -> bool:
    """Tell whether some output announces an error in its last lines."""
    return any(_RAISED.search(line) or _LABELLED.match(line) for line in _lines(output)[-6:])


def error_line(output: str) -> str:
    """Return the line that says what really went wrong: the last exception, or else the first complaint."""
    lines = [line for line in _lines(output) if not (_NOISE.search(line) or _EXIT.match(line))]
    raised = [line[found.start() :].strip() for line in reversed(lines) if (found := _RAISED.search(line))]
    complaints = [line for line in lines if _LABELLED.search(line) or _COMPLAINT.search(line)]
    telling = [line for line in complaints if len(line.split()) >= _TELLING_WORDS and not _HEADLINE.search(line)]
    return next(iter(raised + telling + complaints), " ".join(lines))


def _lines(output: str) -> list[str]:
    lines = [bare for line in re.sub(r"\x1b\[[\d;]{0,20}m", "", output).splitlines() if (bare := line.strip()[:400])]
    return lines if len(lines) <= _LINES_READ else lines[: _LINES_READ // 2] + lines[-_LINES_READ // 2 :]
