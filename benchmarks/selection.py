"""Score what contexts hold, on model-written and model-labelled histories, with no upkeep.

python -m benchmarks.selection [FOLDER] [--misses] [--chance X] [--llm MODEL]    upkeep runs only for --llm
python -m benchmarks.selection --plot > docs/selection.svg    evidence against tokens, beside plain top-k
"""

import argparse
import tempfile
from collections import defaultdict
from statistics import fmean

from benchmarks import own_model
from benchmarks.decay_curves import label
from benchmarks.relevance.histories import NOW, histories
from wdma_core import MemoryStore, Policy

QUIET = Policy(upkeep={"background": False})
TOP_K = QUIET.but(
    gate={"enabled": False},
    search=dict.fromkeys(
        [name for name in type(QUIET.search).model_fields if name.endswith("_weight") and name != "vector_weight"], 0
    )
    | {"least_match": 0, "chance_match": 0, "least_share": 0, "question_weight": 1},
)
LEFT, TOP, WIDTH, HEIGHT, MOST_TOKENS = 50, 14, 440, 220, 500


def asked(store, history, request, policy, limit):
    """Put a request in a chat of its own, after any turn that it follows."""
    memory = store.memory(history.name, session="new", policy=policy)
    *earlier, text = request.text.split(" >> ")
    receipts = [memory.remember(turn) for turn in earlier]
    context = memory.preview(text, limit=limit)
    for receipt in (each for each in receipts if each.id and not memory.get(each.id).metadata):
        memory.forget(receipt.id)
    return context


def score(store, some, policy, limit=None, report=lambda line: None):
    figures = defaultdict(list)
    for history in some:
        texts = {row["metadata"]["name"]: row["text"] for row in history.rows}
        for request in history.requests:
            context = asked(store, history, request, policy, limit)
            items = [item for item in context.items if item.metadata]
            requests = context.text.partition("Remembered earlier")[0]
            standing = {item.metadata["name"] for item in items if item.text in requests}
            lines = [item.metadata["name"] for item in items if item.text not in requests]
            figures["tokens"].append(store.count_tokens(context.text))
            figures["lines that bear on the request"] += [name in request.needed | request.also for name in lines]
            shown = [name in {*lines, *standing} for name in request.needed]
            figures["needed messages shown"] += shown
            if request.kind == "follow":
                figures["follow-ups with all that they need"].append(all(shown))
            if request.kind in ("task", "talk"):
                figures["needless requests with no memory"].append(not lines)
            figures["instructions in force"] += [name in standing for name in history.in_force]
            figures["lapsed or one-off instructions in force"] += [name in standing for name in history.lapsed]
            missing = [texts[name] for name in request.needed - {*lines, *standing}]
            needless = [texts[name] for name in set(lines) - request.needed - request.also]
            if missing or needless:
                report(f"{request.kind}: {request.text}\n  lacks {missing}\n  needless {needless}")
        report(f"instructions missed {[texts[name] for name in history.in_force - standing]}")
        report(f"instructions kept {[texts[name] for name in standing - history.in_force]}")
    return {name: (fmean(values), len(values)) for name, values in figures.items() if values}


def plot(store, some):
    chances = (0.6, 0.4, QUIET.gate.least_chance, 0.1, 0.03, 0.01)
    curves = {
        "WDMA, by least_chance": (
            "#0969da",
            {c: score(store, some, QUIET.but(gate={"least_chance": c})) for c in chances},
        ),
        "plain top-k, by k": ("#bc4c00", {k: score(store, some, TOP_K, k) for k in (1, 3, 5, 10, 15)}),
    }
    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<path d="M{LEFT} {TOP}v{HEIGHT}h{WIDTH}" fill="none" stroke="#afb8c1"/>',
    ]
    parts += [label(LEFT - 6, TOP + HEIGHT * (1 - n / 4) + 4, f"{25 * n}%", "end") for n in range(5)]
    parts += [label(LEFT + WIDTH * n / 5, TOP + HEIGHT + 16, f"{MOST_TOKENS * n // 5}", "middle") for n in range(6)]
    parts.append(label(LEFT + WIDTH / 2, TOP + HEIGHT + 34, "Needed messages shown, against mean tokens", "middle"))
    for row, (name, (colour, points)) in enumerate(curves.items()):
        places = {
            setting: (
                LEFT + WIDTH * each["tokens"][0] / MOST_TOKENS,
                TOP + HEIGHT * (1 - each["needed messages shown"][0]),
            )
            for setting, each in points.items()
        }
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places.values())
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for setting, (x, y) in places.items():
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>')
            parts.append(
                label(round(x + 10 * row - 5), round(y + 20 * row - 6), str(setting), ("end", "start")[row], colour)
            )
        parts.append(label(LEFT + WIDTH, TOP + HEIGHT - 30 + 16 * row, name, "end", colour))
    size = f'width="{LEFT + WIDTH + 20}" height="{TOP + HEIGHT + 44}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="selection_scored")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--chance", type=float, default=QUIET.gate.least_chance)
    parser.add_argument("--plot", action="store_true")
    own_model.add_options(parser)
    args = parser.parse_args()
    some, llm = histories(args.folder), own_model.chosen(args)
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=lambda: NOW, policy=own_model.unhurried(QUIET), llm=llm) as store,
    ):
        for history in some:
            store.memory(history.name).remember_many(history.rows)
        if llm:
            store.maintain()
        if args.plot:
            print(plot(store, some))
        else:
            policy, report = QUIET.but(gate={"least_chance": args.chance}), print if args.misses else lambda line: None
            for name, (mean, count) in score(store, some, policy, report=report).items():
                print(f"{name}: {mean:.3f} of {count}")
