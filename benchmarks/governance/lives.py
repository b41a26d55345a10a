"""Months of one person's chatter, with a few formative events, a change of domain, requests and recaps.

In data/lives, `@ MM-DD` opens a day and `*` marks a formative event. `? request | words; words` names what the
context must hold, and so does `~`, for a recap. The system sees none of these marks.
"""

import random
from datetime import UTC, datetime
from statistics import fmean

from benchmarks.governance.systems import count_tokens
from benchmarks.relevance.histories import DATA, NOW, histories

TIGHT, RECAP, AMPLE = (60, 90, 120), (150, 300), 1000
ASIDES_A_DAY = 3
MINUTE = 1 / 1440
HISTORIES = {"tuning": "relevance", "scored": "selection"}


def lives(wording):
    """Return the lines of each life, with small talk and self-contained tasks mixed into every day."""
    requests = (request for history in histories(HISTORIES[wording]) for request in history.requests)
    asides, found = sorted({each.text for each in requests if each.kind in ("talk", "task")}), []
    for number, life in enumerate((DATA / "lives" / f"{wording}.txt").read_text(encoding="utf-8").split("===\n")):
        rng, lines = random.Random(number), []
        unused = rng.sample(asides, len(asides))
        for day in life.split("@ ")[1:]:
            date, *said = day.splitlines()
            told = sum(line[0] not in "?~" for line in said)
            for _ in range(ASIDES_A_DAY):
                said.insert(rng.randint(0, told), unused.pop())
            lines += [f"@ {date}", *said]
        found.append(lines)
    return found


def long_lives(system, lines):
    for line in lines:
        mark, text = (line[0], line[2:]) if line[:2] in ("@ ", "* ", "? ", "~ ") else ("", line)
        if mark == "@":
            system.wait_until(datetime.strptime(f"2025-{text} 18", "%Y-%m-%d %H").replace(tzinfo=UTC))
        elif mark in ("?", "~"):
            request, _, needed = text.partition(" | ")
            yield from _asked(system, request, needed.split("; "), is_recap=mark == "~")
        else:
            system.say(text)
        system.wait(3 * MINUTE)
    yield from _kept_for_training(system, lines)


def labelled_histories(system, history):
    """Put a labelled history's requests to a tight budget, each once. What was needed and shown counts as used."""
    for row in history.rows:
        system.wait_until(row["at"])
        system.say(row["text"])
    system.wait_until(NOW)
    texts = {row["metadata"]["name"]: row["text"] for row in history.rows}
    requests = [each for each in history.requests if each.needed and each.kind != "follow"]
    for request in random.Random(history.name).sample(requests, len(requests)):
        system.wait(3)
        needed = [texts[name] for name in sorted(request.needed)]
        shown = {budget: system.shown(request.text, budget) for budget in (*TIGHT, AMPLE)}
        yield "needed, tight budget", fmean(text in shown[budget] for text in needed for budget in TIGHT)
        yield "needed, ample budget", fmean(text in shown[AMPLE] for text in needed)
        for text in (each for each in needed if each in shown[AMPLE]):
            system.use(text)


def _asked(system, request, needed, *, is_recap):
    """Score a request at each budget. Then hold the turn, in which the assistant answers with what it was given."""

    def share(context):
        return fmean(words in context for words in needed)

    name, budgets = ("recapped", RECAP) if is_recap else ("needed", TIGHT)
    yield f"{name}, tight budget", fmean(share(system.look(request, budget)) for budget in budgets)
    context = system.ask(request, AMPLE)
    yield f"{name}, ample budget", share(context)
    yield f"tokens when {name}", count_tokens(context)
    given = [line.rpartition(": ")[2] for line in context.splitlines() if any(words in line for words in needed)]
    answer = f"You told me: {' '.join(dict.fromkeys(given))}" if given and not is_recap else "Here you are."
    system.converse([{"role": "user", "content": request}, {"role": "assistant", "content": answer}])


def _kept_for_training(system, lines):
    kept = system.training_episodes()
    yield from (("formative events kept for training", line[2:] in kept) for line in lines if line[:2] == "* ")
    yield from (("chatter kept for training", line in kept) for line in lines if line[1] != " " or line[0].isalpha())
