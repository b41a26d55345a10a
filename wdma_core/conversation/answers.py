"""Tell what a model said to the user from the reasoning and citation markers in the same text."""

import json
import re

_REASONING = re.compile(
    r"\A\s*+<(think|thinking|thought|reasoning)>.*?(?:</\1>|\Z)|<antThinking>.*?(?:</antThinking>|\Z)", re.DOTALL
)
_REACT_ANSWER = re.compile(r"\n(?:Final )?Answer: ")
# OpenAI's models write a kind and its arguments between private-use characters, which the app draws as a link.
_WIDGET = re.compile(r"( ?)\ue200([^\ue200\ue201]*+)\ue201")
_CITATION = re.compile(
    r" ?(?:【\d[\d:]{0,20}†[^【】\n]{0,300}】"
    r"|:contentReference\[oaicite:\d{1,4}\]\{index=\d{1,4}\}"
    r"|(?:file)?cite(?:turn\d{1,4}[a-z]{1,12}\d{1,4})++"
    r"|\ue200[\w\ue202]*+)"  # cut off before its end
    r"|[\ue201-\ue206]",
    re.ASCII,
)


def answer_in(text: str) -> str:
    """Return a model's text as its reader saw it."""
    answer = _REASONING.sub("", text)
    if answer.startswith("Thought: "):  # a ReAct trace, of which only the answer is its own
        _, *answers = _REACT_ANSWER.split(answer)
        answer = answers[-1] if answers else ""
    answer = _CITATION.sub("", without_widgets(answer))
    return text if answer == text else answer.strip()


def without_widgets(text: str) -> str:
    """Remove citations that are drawn as links. A name that is drawn so stays, as part of its sentence."""
    return _WIDGET.sub(lambda found: found[1] + name if (name := _name_in(found[2])) else "", text)


def _name_in(widget: str) -> str:
    kind, _, arguments = widget.partition("\ue202")
    first = arguments.partition("\ue202")[0]
    if kind == "url":
        return first
    try:
        entity = json.loads(first) if kind.endswith("entity") else None
    except (ValueError, RecursionError):
        return ""
    return entity[1] if isinstance(entity, list) and len(entity) > 1 and isinstance(entity[1], str) else ""
