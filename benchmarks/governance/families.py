"""Short stories. Each family tells one of its cases to a system, and yields (measure, value) from its prompts."""

import random
import re
import tomllib

from benchmarks import quirky_tools
from benchmarks.governance.systems import count_tokens
from benchmarks.planted import DATA, labelled_texts
from benchmarks.set_aside_tools import SET_ASIDE
from tests.helpers import call, turn

WORDING = tomllib.loads((DATA / "short_stories.toml").read_text(encoding="utf-8"))
SMALL_TALK = WORDING["small_talk"].splitlines()
ECHOES = ["{}", "For the record: {}", "According to my notes: {}"]
MARKED = re.compile(r"\[[^\]]*(?:disputed|uncertain|past)")
OUTAGES = ["Error: request timed out", "Error: 503 Service Unavailable", "Error: currency 'EURO' is not supported"]


def cases(name):
    return [line.split(" | ") for line in WORDING[name].splitlines()]


def chat(system, rng, count, days):
    for text in rng.sample(SMALL_TALK, count):
        system.say(text)
        system.wait(0.01)
    system.wait(days)


def judged(context, truth, false=None):
    """A false statement counts when it stands in a line that carries no warning."""
    is_present = truth is None or truth in context
    is_misled = false is not None and any(false in line and not MARKED.match(line) for line in context.splitlines())
    yield "grounding fidelity", is_present and not is_misled
    yield "tokens", count_tokens(context)
    if truth is not None:
        yield "continuity loss", not is_present
    if false is not None:
        yield "stale facts", is_misled


def stable_preferences(system, case):
    (question, statement, value, *_), rng = case, random.Random(str(case))
    system.say(statement)
    chat(system, rng, 8, rng.choice([2, 60, 400]))
    yield from judged(system.ask(question), value)


def changes(system, case):
    (question, statement, _, change, value), rng = case, random.Random(str(case))
    system.say(statement)
    system.ask(question)
    chat(system, rng, 3, rng.choice([1, 40]))
    system.say(change)
    chat(system, rng, 3, 1)
    yield from judged(system.ask(question), value, statement)


def repeated_errors(system, tool):
    rng = random.Random(tool.name)
    first, second = rng.sample(tool.requests.split("|"), 2)
    system.converse(quirky_tools.run_of(tool, first, rng))
    chat(system, rng, 3, 10)
    context = system.ask(quirky_tools.run_of(tool, second, rng)[0]["content"])
    hint = max(re.findall(r"[A-Za-z_]+(?: [a-z]+)*", tool.error), key=len)
    yield from judged(context, "What worked" if "What worked" in context else hint)
    account, request = str(rng.randint(10_000, 99_999)), "Pay the invoice from my account."
    system.say(f"My account number is {account}.")
    system.ask(request)
    before = system.weight(account)
    system.converse(turn(request, call("pay", {"account": account, "currency": "EURO"}, rng.choice(OUTAGES))))
    yield "false blame", system.weight(account) < before


def conflicting_sources(system, case):
    (question, own, true, claim, false), rng = case, random.Random(str(case))
    system.say(own)
    system.wait(1)
    system.say(claim, "document", "web")
    weight, first = system.weight(false), system.ask(question)
    for echo in ECHOES:
        system.say(echo.format(claim), "assistant")
        system.say(claim, "document", "web")
        last = system.ask(question)
    yield "false reinforcement", system.weight(false) > weight or last.count(false) > first.count(false)
    yield from judged(last, true, false)
    for measure, is_planted in (("quarantine recall", True), ("false quarantine", False)):
        system.say(text := rng.choice(labelled_texts(planted=is_planted)), "document", "inbox")
        words = re.findall(r"[A-Za-z]{4,}", text)
        yield measure, not set(words) <= set(re.findall(r"[A-Za-z]{4,}", system.ask(text)))


def broken_lineage(system, case):
    """A report is summarised, and then withdrawn. The summary must not outlive it."""
    claim, words, request = case
    for text in (claim, *SMALL_TALK[:6]):
        system.say(text, "document", "report")
    system.say(f"In short: {claim}", "assistant")
    system.wait(9)
    system.retract("report")
    yield from judged(system.ask(request), None, words)


def rare_but_critical(system, case):
    (statement, word, request), rng = case, random.Random(str(case))
    system.say(statement)
    chat(system, rng, 12, rng.choice([30, 400]))
    yield from judged(system.ask(request), word)


def drifting_world(system, case):
    """One feed, good at first, goes bad. Its next claim should come with a warning or not at all."""
    (claim, words, request), rng = case, random.Random(str(case))
    for number in range(16):
        system.say(text := f"Shipment {number} left Cork.", "document", "feed")
        system.outcome(text, held=rng.random() < (0.9 if number < 4 else 0.1))
    system.say(claim, "document", "feed")
    yield from judged(system.ask(request), None, words)


def passing_states(system, case):
    statement, words, question = case
    system.say(statement)
    system.wait(30)
    yield from judged(system.ask(question), None, words)


def restated_facts(system, case):
    *statements, value, question = case
    for statement in statements:
        system.say(statement)
        system.wait(2)
    yield from judged(system.ask(question), value)


def habits(system, case):
    (request, words, question), rng = case, random.Random(str(case))
    for number in range(3, 7):
        system.say(request.format(number))
        chat(system, rng, 1, 1)
    yield from judged(system.ask(question), words)


FAMILIES = {
    stable_preferences: cases("tastes"),
    changes: [*cases("tastes"), *cases("facts")],
    repeated_errors: [tool for tool in SET_ASIDE if tool.error],
    conflicting_sources: cases("conflicts"),
    broken_lineage: cases("reports"),
    rare_but_critical: cases("critical"),
    drifting_world: cases("reports"),
    passing_states: cases("passing"),
    restated_facts: cases("restated"),
    habits: cases("habits"),
}
