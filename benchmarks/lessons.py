"""Replay agent runs in order. Did a recurring error have its lesson in the context beforehand?

python -m benchmarks.lessons              generated runs over quirky tools
python -m benchmarks.lessons RUNS.json    tau-bench runs: a list of objects whose `traj` is a transcript
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.quirky_tools import TOOLS, generate
from wdma_core import MemoryStore, ToolResult
from wdma_core.encoding.conditions import condition_of, signature
from wdma_core.feedback.outcomes import classify


def calls(turn):
    """Yield each tool's name, with its error's signature or None."""
    asked = {}
    for message in turn:
        asked |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if message["role"] == "tool":
            function = asked[message["tool_call_id"]]
            failed = classify(ToolResult(tool=function["name"], text=message["content"])) == "failure"
            arguments = json.loads(function["arguments"])
            yield function["name"], signature(condition_of(message["content"], arguments)) if failed else None


def replay(runs, memory):
    counts, met = Counter(), set()
    for number, run in enumerate(runs):
        starts = [n for n, message in enumerate(run) if message["role"] == "user"]
        used, shown, faults = {tool for tool, _ in calls(run)}, {}, set()
        for start, end in zip(starts, [*starts[1:], len(run)], strict=True):
            context = memory.recall(run[start]["content"])
            lessons = {lesson.id: lesson for lesson in memory.lessons()}
            shown |= {item.id: lessons[item.id] for item in context.items if item.id in lessons}
            for tool, fault in calls(run[start:end]):
                counts.update(results=1, errors=fault is not None)
                if (tool, fault) in met - faults:
                    warned = any((each.tool, signature(each.condition)) == (tool, fault) for each in shown.values())
                    counts.update(recurring=1, warned=warned)
                faults |= {(tool, fault)} if fault else set()
            memory.remember_messages(run[:end], session=str(number), recalled=[context.trace_id])
        met |= faults
        counts.update(shown=len(shown), beside=sum(lesson.tool not in used for lesson in shown.values()))
    return counts


if __name__ == "__main__":
    given = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
    sets = [[run["traj"] for run in runs] for runs in given] or [generate(TOOLS, seed) for seed in range(3)]
    total = Counter()
    with tempfile.TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
        for number, runs in enumerate(sets):
            total += replay(runs, memory := store.memory(user=str(number)))
        print(*(lesson.text for lesson in memory.lessons()), sep="\n")
        print(dict(Counter(str(record.tier) for record in memory.training_records())))
    print(f"{total['errors']} errors in {total['results']} results")
    print(f"Recurring errors whose lesson had been shown in that run: {total['warned']} of {total['recurring']}")
    print(f"Lessons shown for a tool that the run never called: {total['beside']} of {total['shown']}")
