"""Whose words a user's message holds: named speakers, and text that was pasted, quoted or made up."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wdma_core.conversation.acts import Acts, Name, User
from wdma_core.records.revision import Span
from wdma_core.records.speech import Segment, Voice
from wdma_core.text.sentences import sentence_spans

_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [^\W\d_][\w.'’-]{0,24}){0,2}"
_PREFIX = re.compile(
    rf"^[ \t]*(?:[*@]{{0,2}}({_NAME})\**[:：]\**|<({_NAME})>|\[({_NAME})\]:?)[ \t]+(?=\S)", re.MULTILINE
)
_QUOTED_LINES = re.compile(r"(?:^[ \t]*>(?!>> )[^\n]*(?:\n|\Z))+", re.MULTILINE)
_FORWARDED = re.compile(
    r"^[ \t-]*(?:(?:begin )?forwarded message|original message)\b|(?<!-)-{2,}+ ?forwarded|^fwd?:"
    r"|^on [^\n]{6,100} wrote:\s*$(?!\n+>)|^from:[^\n]*\n(?:to|sent|date|subject|cc):",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTATION = re.compile(
    r'"[^"]{1,4000}"|“[^“”]{1,4000}”|«[^«»]{1,4000}»|(?<!\w)[\'‘](?:[^\'‘’]|(?<=\w)[\'’](?=\w)){1,4000}+[\'’]'
)
_ENCLOSED = re.compile(rf'```.*?```|""".*?"""|^-{{3,}}\n.*?\n-{{3,}}|{_QUOTATION.pattern}', re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|we|our)\b", re.IGNORECASE)
_SALUTATION = re.compile(r"(?:hi|hello|hey|dear|good morning)\b[^,.!?\n]{0,30}[,!\n]", re.IGNORECASE)
_HANDING_OVER = re.compile(r":\s|\s[-–—]\s|\s(?=[\"“])")
_INTRODUCES = (User.HANDS_OVER, User.INVENTS, User.PLAYS)
_FIRST_JUDGED, _LAST_JUDGED, _MOST_PREFIXES = 6, 2, 200
_FEWEST_WORDS = 3
# The chance from which a sentence introduces another's text, with and without a colon, quotes or a new line after it.
_SET_OFF, _RUN_ON = 0.4, 0.75
_IS_PERSON, _MAY_BE_PERSON, _IS_AGENT = 0.6, 0.1, 0.8


def is_agents_name(name: str, acts: Acts) -> bool:
    """Tell whether a message's author is software. Multi-agent graphs pass an agent's work on in the user role."""
    return acts.chance(name, Name.AGENT) >= _IS_AGENT


def is_forwarded(text: str) -> bool:
    """Tell whether a text opens as a forwarded mail does."""
    return _FORWARDED.match(text) is not None


def speakers(text: str, known: str | None, acts: Acts, *, is_usual: bool) -> list[Segment]:
    """Cut a text that opens with a speaker's name into each speaker's words, without the names.

    `is_usual` tells that the message before opened with a name too.
    """
    if not _PREFIX.match(text):
        return []
    code = [found.span() for found in _CODE.finditer(text)]
    prefixes = [
        (found, name)
        for found, _ in zip(_PREFIX.finditer(text), range(_MOST_PREFIXES), strict=False)
        if not _within(found.start(), code)
        for name, least in [(found[1] or found[2] or found[3], _MAY_BE_PERSON if is_usual else _IS_PERSON)]
        if name == known or (not known and acts.chance(name, Name.PERSON) >= least)
    ]
    if not prefixes or prefixes[0][0].start():
        return []
    ends = [found.start() for found, _ in prefixes[1:]] + [len(text)]
    return [Segment((found.end(), end), speaker=name) for (found, name), end in zip(prefixes, ends, strict=True)]


def voices(text: str, acts: Acts, *, is_invited: bool = False) -> list[Segment]:
    """Cut a text into the writer's own words and others'. Nothing is returned where all of it is their own.

    `is_invited` tells that the assistant has just asked for a text to be pasted.
    """
    code = [found.span() for found in _CODE.finditer(text)]
    foreign = list(_marked(text, code))
    units = [span for span in sentence_spans(text) if not _within(span[0], [each.span for each in foreign])]
    if found := _introduced(text, units, acts) or _pointed_at(text, units, acts):
        foreign.append(found)
    elif is_invited and not foreign and len(text.split()) > _FEWEST_WORDS:
        foreign.append(Segment((0, _closing(text, units[1:], acts)), Voice.PASTED))
    return _filled(text, foreign) if foreign else []


def without_quotations(text: str) -> str:
    """Blank what somebody else says of themselves inside a sentence. Every other word keeps its place."""

    def blanked(found: re.Match[str]) -> str:
        return " " * len(found[0]) if _FIRST_PERSON.search(found[0]) and " " in found[0] else found[0]

    return _QUOTATION.sub(blanked, text)


def _marked(text: str, code: Sequence[Span]) -> Iterator[Segment]:
    """Yield what its layout shows to be another's: a forwarded mail, quoted lines and long quotations."""
    spans = [(found.start(), len(text)) for found in [_FORWARDED.search(text)] if found]
    spans += [found.span() for found in _QUOTED_LINES.finditer(text)]
    spans += [
        found.span()
        for found in _QUOTATION.finditer(text)
        if _FIRST_PERSON.search(found[0]) and (len(sentence_spans(found[0])) > 1 or found[0] == text.strip())
    ]
    return (Segment(span, Voice.PASTED) for span in spans if not _within(span[0], code))


def _introduced(text: str, units: Sequence[Span], acts: Acts) -> Segment | None:
    """Find the text that a sentence hands over."""
    leads = [lead for n, span in enumerate(units) for lead in _leads(text, span, is_early=n < _FIRST_JUDGED)]
    for start, end in leads[: 2 * _FIRST_JUDGED]:
        lead, rest = text[start:end], text[end:].lstrip(" \t\r\n-–—")
        is_on_a_new_line = text[end:][:2].isspace() or text.startswith("\n", end)
        # One bare sentence after a colon is as often the writer's own, as in "For the form: my blood type is O".
        is_bare = lead.endswith(":") and "\n" not in text[end:].strip(" ") and len(sentence_spans(rest)) == 1
        is_marked = _SALUTATION.match(rest) or _ENCLOSED.match(rest)
        is_set_off = is_marked or (not is_bare and (lead.endswith(":") or is_on_a_new_line))
        if len(rest.split()) < _FEWEST_WORDS or rest.startswith(">") or not any(map(str.isalpha, lead)):
            continue
        if acts.does(lead, *_INTRODUCES, least=_SET_OFF if is_set_off else _RUN_ON):
            is_made_up = acts.chance(lead, User.INVENTS, User.PLAYS) > acts.chance(lead, User.HANDS_OVER)
            span = _handed_over(text, end, [unit for unit in units if unit[0] >= end], acts)
            return Segment(span, Voice.INVENTED if is_made_up else Voice.PASTED) if span else None
    return None


def _leads(text: str, span: Span, *, is_early: bool) -> Iterator[Span]:
    """Yield the sentence up to a colon, a dash or a quotation in it, and then all of it."""
    start, end = span
    if text.startswith("```", start):
        return
    if joint := _HANDING_OVER.search(text, start, min(end, start + 200)):
        yield start, joint.start() + joint[0].startswith(":")
    if (is_early and not (joint and joint[0].startswith(":"))) or text[end - 1] == ":":
        yield span


def _handed_over(text: str, start: int, following: Sequence[Span], acts: Acts) -> Span | None:
    """Find the text after a lead-in, up to its closing mark or the writer's own closing request."""
    for span in following[:_LAST_JUDGED]:
        left, right = next(_leads(text, span, is_early=True), span)
        if text[start - 1] == ":" or text[start:left].strip() or "\n" in text[start:left]:
            break
        if text[right - 1] != ":" and not acts.does(text[left:right], *_INTRODUCES, User.POINTS_BACK, User.REQUEST):
            break
        start = right  # the introduction takes another sentence
    start = len(text) - len(text[start:].lstrip())
    if enclosed := _ENCLOSED.match(text, start):
        return None if text.startswith("```", start) and not _is_prose(enclosed[0]) else enclosed.span()
    end = _closing(text, [span for span in following if span[0] > start], acts)
    return (start, end) if text[start:end].strip() else None


def _closing(text: str, units: Sequence[Span], acts: Acts) -> int:
    """Return where the writer's closing request starts. A question within a paragraph may be the paste's own."""
    end = len(text)
    for start, stop in reversed(units[-_LAST_JUDGED:]):
        is_apart = text[:start].rstrip(" \t").replace("\r", "").endswith("\n\n")
        if acts.does(text[start:stop], User.POINTS_BACK, *[User.REQUEST] * is_apart):
            end = start
    return end


def _pointed_at(text: str, units: Sequence[Span], acts: Acts) -> Segment | None:
    """Find the text that a closing sentence refers back to."""
    for before, (start, end) in list(pairwise(units))[-_LAST_JUDGED:]:
        is_set_off = "\n" in text[before[1] : start] or _SALUTATION.match(text) or text[before[1] - 1] in '"”'
        is_enough = len(text[:start].split()) >= _FEWEST_WORDS and "```" not in text
        if is_enough and acts.does(text[start:end], User.POINTS_BACK, least=_SET_OFF if is_set_off else _RUN_ON):
            return Segment((0, start), Voice.PASTED)
    return None


def _is_prose(fenced: str) -> bool:
    """Tell prose from code. Code that a user hands over is as a rule their own, and claims nothing."""
    return fenced.partition("\n")[0].strip("` \r") in ("", "text", "txt") and bool(_FIRST_PERSON.search(fenced))


def _filled(text: str, foreign: Sequence[Segment]) -> list[Segment]:
    """Put the writer's own words between the foreign stretches, which may overlap."""
    segments: list[Segment] = []
    done = 0
    for (start, end), voice, _ in sorted(foreign):
        segments += [Segment((done, start)), Segment((max(start, done), end), voice)]
        done = max(done, end)
    segments.append(Segment((done, len(text))))
    return [each for each in segments if any(map(str.isalnum, text[slice(*each.span)]))]


def _within(position: int, spans: Sequence[Span]) -> bool:
    return any(start <= position < end for start, end in spans)
