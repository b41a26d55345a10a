"""Score recall and revision on public data that you supply. No LLM reads or judges.

python -m benchmarks.public_sets locomo locomo10.json    LoCoMo, as its authors publish it
python -m benchmarks.public_sets facts FILE              FactConsolidation: [{context, questions, answers}]
python -m benchmarks.public_sets changes FILE            [{turns: [{text, at, group}], probes: [...]}]

A probe has a `query`, and the groups that are `old` and `new`, or those to `keep`.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

from wdma_core import MemoryStore
from wdma_core.text.sentences import sentence_spans

ADVERSARIAL = 5  # LoCoMo's questions that have no answer


def day_after(rows):
    return max(row["at"] for row in rows) + timedelta(days=1)


def contexts(rows, queries, now=None):
    """Remember a history, and ask each question with 1,000 tokens, by default a day after its end."""
    rows, now = sorted(rows, key=lambda row: row["at"]), now or day_after(rows)
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=lambda: now) as store,
    ):
        memory = store.memory(user="reader")
        memory.remember_many(rows)
        store.maintain()
        return [memory.recall(query, budget=1000) for query in queries]


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def part_shown(text, context):
    sentences, prompt = [letters(text[start:end]) for start, end in sentence_spans(text)], letters(context.text)
    return len("".join(each for each in sentences if each in prompt)) / max(1, len(letters(text)))


def locomo_rows(sample):
    rows = {}
    for name, turns in sample["conversation"].items():
        if isinstance(turns, list):
            began = datetime.strptime(sample["conversation"][f"{name}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
            for second, turn in enumerate(turns):
                text = " ".join(
                    filter(None, [turn["text"], turn.get("blip_caption") and f"[photo: {turn['blip_caption']}]"])
                )
                rows[turn["dia_id"]] = {
                    "text": text,
                    "speaker": turn["speaker"],
                    "session": name,
                    "at": began + timedelta(seconds=second),
                }
    return rows


def locomo(sample):
    rows = locomo_rows(sample)
    asked = [(each, rows.keys() & re.findall(r"D\d+:\d+", str(each["evidence"]))) for each in sample["qa"]]
    asked = [(each, ids) for each, ids in asked if ids and each["category"] != ADVERSARIAL]
    for (each, ids), context in zip(
        asked, contexts(list(rows.values()), [each["question"] for each, _ in asked]), strict=True
    ):
        share = fmean(part_shown(rows[id]["text"], context) for id in ids)
        yield from [("evidence shown", share), (f"  in category {each['category']}", share)]


def facts_rows(sample):
    lines = [line.partition(". ") for line in sample["context"].splitlines()]
    return [
        {"text": text, "at": datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=int(n))}
        for n, _, text in lines
        if n.isdigit()
    ]


def facts(sample):
    for answers, context in zip(sample["answers"], contexts(facts_rows(sample), sample["questions"]), strict=True):
        first = [letters(item.text) for item in context.items if item.status != "superseded"][:1]
        yield "newest answer first", any(letters(answer) in text for answer in answers for text in first)


def changes_rows(sample):
    return [
        {"text": turn["text"], "at": datetime.fromisoformat(turn["at"]).replace(tzinfo=UTC), "session": turn["group"]}
        for turn in sample["turns"]
    ]


def changes(sample):
    for probe, context in zip(
        sample["probes"], contexts(changes_rows(sample), [probe["query"] for probe in sample["probes"]]), strict=True
    ):
        shown = {item.session for item in context.items if item.status.holds}
        marked = {
            item.session for item in (*context.items, *context.withheld) if item.status in ("superseded", "disputed")
        }
        if "new" in probe:
            yield "changes resolved", not shown.isdisjoint(probe["new"]) and (shown - marked).isdisjoint(probe["old"])
        for group in probe.get("keep", ()):
            yield "true statements found", group in shown
            if group in shown | marked:
                yield "false alarms", group in marked


if __name__ == "__main__":
    score, results = {"locomo": locomo, "facts": facts, "changes": changes}[sys.argv[1]], defaultdict(list)
    for measure, value in (pair for sample in json.loads(Path(sys.argv[2]).read_bytes()) for pair in score(sample)):
        results[measure].append(value)
    for measure, values in results.items():
        print(f"{measure}: {fmean(values):.3f} of {len(values)}")
