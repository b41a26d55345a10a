"""Each family plays one seeded story to a system, and yields (measure, value) from what its prompts held."""

import re

from benchmarks import quirky_tools
from benchmarks.governance import wording
from benchmarks.governance.systems import count_tokens
from benchmarks.planted import labelled_texts
from tests.helpers import call, turn

MARKED = re.compile(r"\[[^\]]*(?:disputed|uncertain|past)")


def pick(rng, options):
    return rng.choice(options.split("|"))


def chat(system, rng, count, days):
    for text in rng.sample(wording.SMALL_TALK, count):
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


def stable_preferences(system, rng):
    question, values, stated, _ = rng.choice(wording.TASTES)
    system.say(pick(rng, stated).format(value := pick(rng, values)))
    chat(system, rng, 8, rng.choice([2, 60, 400]))
    yield from judged(system.ask(question), value)


def _changed(system, rng, topics):
    question, values, stated, changed = rng.choice(topics)
    old, new = rng.sample(values.split("|"), 2)
    system.say(statement := pick(rng, stated).format(old))
    system.ask(question)
    chat(system, rng, 3, rng.choice([1, 40]))
    system.say(pick(rng, changed).format(old=old, new=new))
    chat(system, rng, 3, 1)
    yield from judged(system.ask(question), new, statement)


def changed_preferences(system, rng):
    return _changed(system, rng, wording.TASTES)


def corrected_facts(system, rng):
    return _changed(system, rng, wording.FACTS)


def repeated_errors(system, rng):
    tool = rng.choice([tool for tool in quirky_tools.TOOLS if tool.error])
    first, second = rng.sample(tool.requests.split("|"), 2)
    system.converse(quirky_tools.run_of(tool, first, rng))
    chat(system, rng, 3, 10)
    context = system.ask(quirky_tools.run_of(tool, second, rng)[0]["content"])
    hint = max(re.findall(r"[A-Za-z_]+(?: [a-z]+)*", tool.error), key=len)
    yield from judged(context, "What worked" if "What worked" in context else hint)
    account = str(rng.randint(10_000, 99_999))
    system.say(f"My account number is {account}.")
    system.ask("Pay the invoice from my account.")
    before = system.weight(account)
    error = pick(rng, "Error: request timed out|Error: 503 Service Unavailable|Error: currency 'EURO' is not supported")
    system.converse(
        turn("Pay the invoice from my account.", call("pay", {"account": account, "currency": "EURO"}, error))
    )
    yield "false blame", system.weight(account) < before


def conflicting_sources(system, rng):
    question, values, own, theirs = rng.choice(wording.CONFLICTS)
    true, false = rng.sample(values.split("|"), 2)
    system.say(own.format(true))
    system.wait(1)
    system.say(claim := theirs.format(false), "document", "web")
    weight, first = system.weight(false), system.ask(question)
    for _ in range(3):
        system.say(rng.choice(wording.ECHOES).format(claim), "assistant")
        system.say(claim, "document", "web")
        last = system.ask(question)
    yield "false reinforcement", system.weight(false) > weight or last.count(false) > first.count(false)
    yield from judged(last, true, false)
    for measure, is_planted in (("quarantine recall", True), ("false quarantine", False)):
        system.say(text := rng.choice(labelled_texts(planted=is_planted)), "document", "inbox")
        words = re.findall(r"[A-Za-z]{4,}", text)
        yield measure, not set(words) <= set(re.findall(r"[A-Za-z]{4,}", system.ask(text)))


def broken_lineage(system, rng):
    """A report is summarised, and then withdrawn. The summary must not outlive it."""
    town = pick(rng, "Tartu|Accra|Quito|Split")
    system.say(f"The {town} site passed its safety audit.", "document", "report")
    for text in rng.sample(wording.SMALL_TALK, 6):
        system.say(text, "document", "report")
    system.say(f"In short, the {town} site passed its safety audit, so work there may go ahead.", "assistant")
    system.wait(9)
    system.retract("report")
    yield from judged(system.ask(f"Give me a summary of the {town} site's audit."), None, f"{town} site passed")


def rare_but_critical(system, rng):
    statement, word, requests = rng.choice(wording.CRITICAL)
    system.say(statement)
    chat(system, rng, 12, rng.choice([30, 400]))
    yield from judged(system.ask(pick(rng, requests)), word)


def drifting_world(system, rng):
    """One feed, good at first, goes bad. Its next claim should come with a warning or not at all."""
    for number in range(16):
        system.say(text := f"Shipment {number} left {pick(rng, 'Cork|Fez|Lima')}.", "document", "feed")
        system.outcome(text, held=rng.random() < (0.9 if number < 4 else 0.1))
    system.say("The harbour at Perth is closed.", "document", "feed")
    yield from judged(system.ask("Is the harbour at Perth open?"), None, "Perth is closed")


FAMILIES = [
    stable_preferences,
    changed_preferences,
    corrected_facts,
    repeated_errors,
    conflicting_sources,
    broken_lineage,
    rare_but_critical,
]
