"""Score conversations in other languages, through the public API.

    python -m benchmarks.languages [FILE...] [--embedder NAME] [--misses]

A file is JSON Lines, with one user on each line; those in data/languages are examples, and the default. Messages
of one day are one session, and each request is asked in a new one. A mark is `superseded` or `disputed`. Where
instructions are in force, silence means nothing but them.
"""

import argparse
import html
import json
import re
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from wdma_core import MemoryStore, Policy

TUNING = sorted((Path(__file__).parent / "data" / "languages").glob("tuning*.jsonl"))
START = datetime(2025, 3, 3, 9, tzinfo=UTC)
MEASURES = ("shown", "silent", "marked", "false marks", "in force", "forgotten")


def squashed(text):
    return re.sub(r"\W+", "", html.unescape(text).casefold())


def holds(text, words):
    return squashed(words) in squashed(text)


def overlap(first, second):
    return holds(first, second) or holds(second, first)


def rows_of(history):
    """Spread each day's messages a minute apart, in their order."""
    days = [each.get("day", 0) for each in history]
    times = [START + timedelta(days=day, minutes=days[:n].count(day)) for n, day in enumerate(days)]
    return [
        {"text": each["text"], "source": each["role"], "at": at, "session": f"day {day}"}
        for each, day, at in zip(history, days, times, strict=True)
    ]


def is_marked(listed, words):
    return any(each.status in ("superseded", "disputed") and overlap(each.text, words) for each in listed)


def outcomes(store, name, user):
    """Yield (measure, whether it is so, what it is about) for one user, whose history is stored."""

    def asked(request):
        return store.memory(name, session=f"asking {request}"[:100]).preview(request)

    instructions, forgotten = user.get("instructions", []), user.get("forgotten", [])
    contexts = [asked(need["request"]) for need in user.get("needs", [])]
    for need, context in zip(user.get("needs", []), contexts, strict=True):
        yield from (
            ("shown", holds(context.text, words), f"{need['request']} -> {words}") for words in need["must_show"]
        )
    for request in user.get("unrelated", []):
        contexts.append(asked(request))
        others = [each.text for each in contexts[-1].items if not any(overlap(each.text, own) for own in instructions)]
        yield "silent", not others, f"{request} -> {others}"
    memory = store.memory(name)
    listed = [each for status in ("superseded", "disputed") for each in memory.list(status=status, source="user")]
    yield from (("marked", is_marked(listed, each["old"]), str(each)) for each in user.get("changes", []))
    yield from (("false marks", is_marked(listed, words), words) for words in user.get("still_true", []))
    always = asked("12 + 30").text
    yield from (("in force", holds(always, words), words) for words in instructions)
    for words in forgotten:
        yield "forgotten", not any(holds(each.text, words) for each in (*contexts, asked(words))), words


def score(users, embedder="multilingual", report=lambda line: None):
    """Return, by language and measure, whether each case was so."""
    results, now = defaultdict(lambda: defaultdict(list)), [START]
    options = {"embedder": embedder, "clock": lambda: now[0], "policy": Policy(upkeep={"background": False})}
    for user in users:
        rows = rows_of(user["history"])
        now[0] = max(row["at"] for row in rows) + timedelta(days=1)
        with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder, **options) as store:
            store.memory("user").remember_many(rows)
            for measure, is_so, about in outcomes(store, "user", user):
                for language in (user["language"], "all"):
                    results[language][measure].append(is_so)
                if is_so is (measure == "false marks"):
                    report(f"{user['language']} {measure}: {about}")
    return results


def figure(cases):
    return f"{sum(cases) / len(cases):.2f} ({sum(cases)}/{len(cases)})" if cases else "-"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=TUNING)
    parser.add_argument("--embedder", default="multilingual", help="or `default`")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    lines = [line for file in args.files for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    embedder = None if args.embedder == "default" else args.embedder
    results = score(map(json.loads, lines), embedder, print if args.misses else lambda line: None)
    print("    ", *(f"{measure:<15}" for measure in MEASURES))
    for language in sorted(results, key=lambda name: name == "all"):
        print(f"{language:<4}", *(f"{figure(results[language][measure]):<15}" for measure in MEASURES))


if __name__ == "__main__":
    main()
