"""python -m benchmarks.governance [--seeds N] [--write]

Compares five systems, then switches off each of WDMA's mechanisms in turn. --write replaces the tables and the plot
in docs/.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.governance.families import FAMILIES, drifting_world
from benchmarks.governance.systems import BASELINES, EMBEDDER, Clock, Wdma
from benchmarks.intervals import interval
from wdma_core import MemoryStore, Policy

DOCS = Path(__file__).parents[2] / "docs"
SHARES = [
    "grounding fidelity",
    "false reinforcement",
    "continuity loss",
    "stale facts",
    "quarantine recall",
    "false quarantine",
    "false blame",
]
SWITCHES = """
gate.enabled gate.separate_from_retention revision.enabled revision.restatements revision.expiry
trust.quarantine retention.decay retention.critical retention.resonance retention.summaries retention.rules
learning.jolts learning.plasticity learning.verification learning.promotion learning.credit learning.lessons
learning.playbooks learning.calibration
""".split()


def play(make_system, families, seeds):
    found = defaultdict(list)
    for family in families:
        for seed in range(seeds):
            system = make_system()
            for measure, value in family(system, random.Random(f"{family.__name__} {seed}")):
                found[measure].append(value)
                found[family.__name__, measure].append(value)
            found["training records"].append(system.training_records())
    return found


def play_wdma(switch, seeds, families=(*FAMILIES, drifting_world)):
    section, _, name = switch.partition(".")
    policy, clock = Policy(upkeep={"background": False}).but(**{section: {name: False}} if switch else {}), Clock()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=clock, policy=policy, embedder=EMBEDDER) as store,
    ):
        return play(lambda: Wdma(store, clock), families, seeds)


def table(results, first, means):
    def cell(values):
        low, high = interval(values)
        return f"{fmean(values):.0%} ({low * 100:.0f}-{high * 100:.0f})"

    lines = [
        f"| {first} | " + " | ".join(name.capitalize() for name in (*SHARES, *means)) + " |",
        "|---" * (1 + len(SHARES) + len(means)) + "|",
    ]
    for name, found in results.items():
        cells = [*(cell(found[measure]) for measure in SHARES), *(f"{fmean(found[mean]):.1f}" for mean in means)]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def plot(results):
    parts = []
    for row, (name, found) in enumerate(sorted(results.items(), key=lambda pair: fmean(pair[1][SHARES[0]]))):
        y, (low, high) = 40 + 20 * row, interval(found[SHARES[0]])
        parts.append(f'<text x="210" y="{y + 4}" text-anchor="end">{name.replace("`", "")}</text>')
        parts.append(f'<path d="M{220 + 400 * low:.0f} {y}H{220 + 400 * high:.0f}" stroke="#2456c4" stroke-width="2"/>')
        parts.append(f'<circle cx="{220 + 400 * fmean(found[SHARES[0]]):.0f}" cy="{y}" r="4" fill="#2456c4"/>')
    height = 60 + 20 * len(results)
    ticks = [
        f'<path d="M{220 + 4 * n} 28V{height - 28}" stroke="#ddd"/>'
        f'<text x="{220 + 4 * n}" y="{height - 12}" text-anchor="middle">{n}%</text>'
        for n in range(0, 101, 20)
    ]
    frame = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 {height}" font-family="sans-serif" font-size="12">'
    )
    title = '<rect width="100%" height="100%" fill="#fff"/>'
    title += '<text x="220" y="18">Grounding fidelity with one mechanism off</text>'
    return "\n".join([frame, title, *ticks, *parts, "</svg>\n"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=45)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        ablated = dict(
            zip(
                ["Nothing", *(f"`{each}`" for each in SWITCHES)],
                pool.map(partial(play_wdma, seeds=options.seeds), ["", *SWITCHES]),
                strict=True,
            )
        )
    compared = {name: play(system, FAMILIES, options.seeds) for name, system in BASELINES.items()}
    compared["WDMA"] = play_wdma("", options.seeds, FAMILIES)
    by_family = ", ".join(
        f"{each.__name__.replace('_', ' ')} {fmean(ablated['Nothing'][each.__name__, SHARES[0]]):.0%}"
        for each in (*FAMILIES, drifting_world)
    )
    runs = sum(len(found["training records"]) for found in ablated.values())
    report = f"""# Governance results

Written by `python -m benchmarks.governance --write`. [Benchmarks](benchmarks.md#governance) gives the method.
Brackets hold 95% intervals.

## Five systems

{len(FAMILIES)} families, {options.seeds} seeds each.

{table(compared, "System", ["tokens"])}

WDMA's grounding fidelity by family: {by_family}.

## Ablation

{runs:,} runs, with the drifting world added.

![Grounding fidelity with each mechanism off](ablation.svg)

{table(ablated, "Switched off", ["tokens", "training records"])}
"""
    print(report)
    if options.write:
        (DOCS / "governance.md").write_text(report)
        (DOCS / "ablation.svg").write_text(plot(ablated))
