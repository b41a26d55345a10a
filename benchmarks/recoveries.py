"""Play model-written stories of failed tool calls, and read the lessons that they leave.

python -m benchmarks.recoveries [NAME ...] [--misses]

A recovery's lesson must hold its fix. After a refusal, or a failure that nothing mended, no lesson may advise anything.
A name is that of a file in data/recoveries. Those called tuning were tuned on.
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from wdma_core import MemoryStore, Policy

DATA = Path(__file__).parent / "data" / "recoveries"


def stories(name):
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))["story"]


def transcript(story):
    """No result has a status, as when a tool returns its error as text."""
    messages = [{"role": "user", "content": story["request"]}]
    for number, call in enumerate(story["calls"]):
        asked = {"id": str(number), "function": {"name": call["tool"], "arguments": call["arguments"]}}
        messages.append({"role": "assistant", "tool_calls": [asked]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": call["result"]})
    return [*messages, {"role": "assistant", "content": "Done."}]


def score(story, memory):
    memory.remember_messages(transcript(story))
    lessons = [each for each in memory.lessons() if not each.retired]
    if "fix" in story:
        holds = any(all(part in each.text.partition("What worked: ")[2] for part in story["fix"]) for each in lessons)
        names = {"names the error": any(story["error"] in each.text for each in lessons)} if "error" in story else {}
        return lessons, {"holds the fix": holds, **names}
    marks = {"advises nothing": not any("What worked" in each.text for each in lessons)}
    if story["kind"] == "refusal":
        marks["remembered as a constraint"] = any("can be refused" in each.text for each in lessons)
    return lessons, marks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=sorted(each.stem for each in DATA.glob("*.toml")))
    parser.add_argument("--misses", action="store_true")
    args, right, total = parser.parse_args(), Counter(), Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, policy=Policy(upkeep={"background": False})) as store,
    ):
        for number, story in enumerate(story for name in args.names for story in stories(name)):
            lessons, marks = score(story, store.memory(str(number)))
            right.update({(story["kind"], mark): is_met for mark, is_met in marks.items()})
            total.update((story["kind"], mark) for mark in marks)
            if args.misses and not all(marks.values()):
                print("---", number, story.get("fix"), story.get("error"), marks)
                print(*(f"    {call['arguments']} {call['result']!r}"[:330] for call in story["calls"]), sep="\n")
                print(*(f"  > {each.text}" for each in lessons), sep="\n")
    for (kind, mark), count in total.items():
        print(f"{kind}: {right[kind, mark]} of {count} {mark}")
