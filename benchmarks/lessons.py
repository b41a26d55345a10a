"""Replay agent runs in order. Did a recurring error have its lesson in the context beforehand?

python -m benchmarks.lessons              generated runs over quirky tools
python -m benchmarks.lessons RUNS.json    tau-bench runs: a list of objects whose `traj` is a transcript

With --steps, lessons are also recalled after each result, as the adapters do. That takes twice as long.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.quirky_tools import TOOLS, generate
from benchmarks.set_aside_tools import SET_ASIDE
from wdma_core import MemoryStore, Policy, ToolResult
from wdma_core.feedback.tool_results import classify
from wdma_core.lessons.conditions import condition_of, signature

NO_REVISION = Policy(revision={"enabled": False})  # it has no part in lessons, and would take most of the time


def calls(turn):
    """Yield each result's position and its tool's name, with its error's signature or None."""
    asked = {}
    for position, message in enumerate(turn):
        asked |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if message["role"] == "tool":
            function = asked[message["tool_call_id"]]
            name, arguments, text = function["name"], json.loads(function["arguments"]), message["content"]
            failed = classify(ToolResult(tool=name, arguments=arguments, text=text)) == "failure"
            yield position, name, signature(condition_of(text, arguments)) if failed else None


def lessons_in(context, memory):
    lessons = {lesson.id: lesson for lesson in memory.lessons()} if context.items else {}
    return {item.id: lessons[item.id] for item in context.items if item.id in lessons}


def replay(runs, store, user, *, steps=False):
    counts, met = Counter(), set()
    for number, run in enumerate(runs):
        starts = [n for n, message in enumerate(run) if message["role"] == "user"]
        memory = store.memory(user=user, session=str(number))
        used, shown, faults = {tool for _, tool, _ in calls(run)}, {}, set()
        for start, end in zip(starts, [*starts[1:], len(run)], strict=True):
            context = memory.recall(run[start]["content"])
            now, traces = lessons_in(context, memory), [context.trace_id]
            for position, tool, fault in calls(run[start:end]):
                counts.update(results=1, errors=fault is not None)
                if (tool, fault) in met - faults:
                    warned = any((each.tool, signature(each.condition)) == (tool, fault) for each in now.values())
                    counts.update(recurring=1, warned=warned)
                faults |= {(tool, fault)} if fault else set()
                if steps:
                    memory.remember_messages(run[: start + position + 1], recalled=traces)
                    context = memory.chat(str(number)).recall_lessons(step=[str(start + position)])
                    now, traces = now | lessons_in(context, memory), [*traces, *filter(None, [context.trace_id])]
            shown |= now
            memory.remember_messages(run[:end], recalled=traces)
        met |= faults
        counts.update(shown=len(shown), beside=sum(lesson.tool not in used for lesson in shown.values()))
    return counts


def report(name, sets, steps):
    total = Counter()
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder, policy=NO_REVISION) as store:
        for number, runs in enumerate(sets):
            total += replay(runs, store, str(number), steps=steps)
        memory = store.memory(user="0")
        print(f"\n{name}", *(lesson.text for lesson in memory.lessons()), sep="\n")
        print(dict(Counter(str(record.tier) for record in memory.training_records())))
    print(f"{total['errors']} errors in {total['results']} results")
    print(f"Recurring errors with their lesson in that turn's context: {total['warned']} of {total['recurring']}")
    print(f"Lessons shown for a tool that the run never called: {total['beside']} of {total['shown']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--steps", action="store_true")
    args = parser.parse_args()
    for name in args.files:
        report(name, [[run["traj"] for run in json.loads(Path(name).read_text())]], args.steps)
    if not args.files:
        for name, tools in (("Tuned on", TOOLS), ("Set aside", SET_ASIDE)):
            report(name, [generate(tools, seed) for seed in range(3)], args.steps)
