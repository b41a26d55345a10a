"""Read a trace back, and say in plain words what it records."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wdma_core.audit.chain import Link
from wdma_core.records.audit import Trace, TracedDecision
from wdma_core.records.enums import Decision
from wdma_core.records.reasons import Reason

FACTORS = (
    "relevance",
    "confidence",
    "consistency",
    "validity",
    "evidence",
    "reliability",
    "scope",
    "provenance",
    "heat",
)
"""The order in which a trace lists a decision's numbers."""

_COMMON = ("format", "owner", "number", "previous", "event", "at", "policy", "decisions", "turn")
_OPAQUE = ("query", "asker")
_IN_THOUSANDTHS = ("chance", "confidence", "terms")
_QUOTED_CHARACTERS = 100
_WORDING_UNKNOWN = "An earlier release recorded this, without its wording. It may have shown only a part of each text."
_NOT_EXACT = "The model was given this, as far as the store can still tell:"


class Told(NamedTuple):
    """What a recall was asked, by whom, and what it gave. All but the last are fields of its `Trace`."""

    context: str
    is_exact: bool
    request: str | None
    agent: str | None
    session: str | None
    texts: Sequence[str | None]
    """The words of each decision."""


def mentioned_ids(body: str) -> list[str]:
    """Return every text value of a trace, some of which are the ids of memories."""
    return list(_strings(json.loads(body)))


def read_trace(link: Link, body: str, texts: Mapping[str, str], told: Told | None = None) -> Trace:
    """Build a trace from its stored body, and the present text of what it names or what its recall `told`."""
    fields = json.loads(body)
    decisions = [
        TracedDecision(
            id=id,
            decision=decision,
            reasons=[Reason(code).words for code in reasons],
            influence=influence / 1000,
            factors={name: value / 1000 for name, value in zip(FACTORS, factors, strict=True)},
            text=told.texts[number] if told else texts.get(id),
            is_shown=Decision(decision).admits and Reason.IN_CHAT not in reasons,
        )
        for number, (id, decision, reasons, influence, factors) in enumerate(fields.get("decisions", ()))
    ]
    details = {name: value for name, value in fields.items() if name not in _COMMON}
    lines = [
        f"Trace {link.trace_id}: {fields['event'].replace('_', ' ')} at {fields['at']}, policy {fields['policy']}."
    ]
    lines += _asking(told) if told else [_WORDING_UNKNOWN] * (fields["event"] == "recall" and bool(decisions))
    lines += [f"{_sentence(name, value, texts)}" for name, value in details.items() if name not in _OPAQUE]
    lines += [_verdict(decision) for decision in decisions]
    if "decisions" in fields and not decisions:
        lines.append("Nothing bore on the question.")
    if told and told.context:
        lines += ["The model was given:" if told.is_exact else _NOT_EXACT, told.context]
    return Trace(
        id=link.trace_id,
        event=fields["event"],
        at=fields["at"],
        policy=fields["policy"],
        hash=link.hash,
        previous=fields["previous"],
        decisions=decisions,
        details=details,
        explanation="\n".join(lines),
        **{name: value for name, value in (told._asdict() if told else {}).items() if name != "texts"},
    )


def _asking(told: Told) -> list[str]:
    known = {"Request": told.request, "Agent": told.agent, "Chat": told.session}
    return [f"{name}: {value!r}." for name, value in known.items() if value]


def _verdict(traced: TracedDecision) -> str:
    what = _quoted(traced.text) if traced.text is not None else f"{traced.id}, whose text is not in the store"
    outcome = "Shown" if traced.is_shown else "Already in the chat" if traced.decision.admits else "Withheld"
    numbers = f"{traced.decision}, influence {traced.influence:.2f}, heat {traced.factors['heat']:.2f}"
    return f"{outcome} ({numbers}): {what}. {' '.join(traced.reasons)}"


def _sentence(name: str, value: Any, texts: Mapping[str, str]) -> str:
    if name == "reason" and value in set(Reason):
        return Reason(value).words
    if name in _IN_THOUSANDTHS:
        value = {term: each / 1000 for term, each in value.items()} if isinstance(value, dict) else value / 1000
    return f"{name.replace('_', ' ').capitalize()}: {_phrase(value, texts)}."


def _phrase(value: Any, texts: Mapping[str, str]) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ')} {_phrase(item, texts)}" for name, item in value.items())
    if isinstance(value, list):
        return "; ".join(_phrase(item, texts) for item in value) or "none"
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    return _quoted(texts[value]) if value in texts else str(value)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
