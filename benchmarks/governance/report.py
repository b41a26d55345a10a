"""The tables and the plot of docs/governance.md."""

import math
from statistics import fmean
from typing import NamedTuple

SHORT = (
    "grounding fidelity|continuity loss|stale facts|false reinforcement|quarantine recall|false quarantine|false blame"
    "|tokens"
).split("|")
LONG = [
    measure
    for name in ("needed", "recapped")
    for measure in (f"{name}, tight budget", f"{name}, ample budget", f"tokens when {name}")
]
LESS_IS_BETTER = ("tokens", "tool calls", "false", "chatter", "playbook of another")
ZERO, PER_POINT, LINE = 600, 2, 20


class Row(NamedTuple):
    """One measure of one family, for the same prompts with a mechanism on and off."""

    switches: str
    family: str
    measure: str
    on: list
    off: list

    @property
    def gain(self):
        """The mean gain from the mechanism, and the ends of its 95% interval.

        As in Agresti and Min's interval for paired shares, two made-up pairs keep a small sample from seeming sure.
        """
        sign = -1 if self.measure.startswith(LESS_IS_BETTER) else 1
        gains = [sign * (on - off) for on, off in zip(self.on, self.off, strict=True)]
        count = len(gains) + 2
        centre = sum(gains) / count
        half = 1.96 * math.sqrt(((sum(each**2 for each in gains) + 1) / count - centre**2) / count)
        return fmean(gains), centre - half, min(centre + half, 1 if is_share(self.measure) else math.inf)

    @property
    def verdict(self):
        _, low, high = self.gain
        return "gain" if low > 0 else "cost" if high < 0 else "none shown"


def is_share(measure):
    return not measure.startswith(("tokens", "tool calls"))


def mean(values, measure):
    return f"{fmean(values):.0%}" if is_share(measure) else f"{fmean(values):.{0 if 'tokens' in measure else 2}f}"


def table(header, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def systems_table(systems, measures):
    def pooled(name, measure):
        return [value for found in systems[name].values() for value in found.get(measure, ())]

    rows = [[name, *(mean(pooled(name, each), each) for each in measures)] for name in systems]
    counts = ["Cases", *(str(len(pooled("WDMA", each))) for each in measures)]
    return table(["System", *(each.capitalize() for each in measures)], [*rows, counts])


def ablation_table(rows):
    def cells(row):
        scale, digits = (100, 0) if is_share(row.measure) else (1, 1 if "tokens" in row.measure else 2)
        gain, low, high = (f"{scale * each:z.{digits}f}" for each in row.gain)
        switches = " without ".join(f"`{each}`" for each in row.switches.split())
        figures = (mean(row.on, row.measure), mean(row.off, row.measure), f"{gain} ({low} to {high})")
        return [switches, row.family.replace("_", " "), row.measure, str(len(row.on)), *figures, row.verdict]

    return table(["Mechanism", "Stories", "Measure", "Cases", "On", "Off", "Gain", "Verdict"], map(cells, rows))


def page(systems, rows):
    by_family = ", ".join(
        f"{family.replace('_', ' ')} {fmean(found[SHORT[0]]):.0%}"
        for family, found in systems["WDMA"].items()
        if found.get(SHORT[0])
    )
    return f"""# Governance results

`python -m benchmarks.governance --write` writes this page. [Benchmarks](benchmarks.md#governance) describes the \
stories and the measures, and says what the figures mean.

## Short stories

{systems_table(systems, SHORT)}

WDMA's grounding fidelity by family: {by_family}.

## Long lives

{systems_table(systems, LONG)}

## Each mechanism switched off

The same prompts are scored with a mechanism on and off. The gain is how much better they are with it, in points for a \
share, and brackets hold its 95% interval. A gain or a cost is shown only where that interval leaves out zero.

![The gain from each mechanism, with its interval](ablation.svg)

{ablation_table(rows)}
"""


def plot(rows):
    def x(share):
        return round(ZERO + 100 * PER_POINT * share)

    shares = sorted((row for row in rows if is_share(row.measure)), key=lambda row: -row.gain[0])
    height = 60 + LINE * len(shares)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 {height}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{ZERO}" y="18">Gain, in points</text>',
    ]
    for points in range(-50, 101, 25):
        parts.append(f'<path d="M{x(points / 100)} 28V{height - 28}" stroke="{"#ddd" if points else "#555"}"/>')
        parts.append(f'<text x="{x(points / 100)}" y="{height - 12}" text-anchor="middle">{points}</text>')
    for number, row in enumerate(shares):
        y, (gain, low, high) = 40 + LINE * number, row.gain
        colour = {"gain": "#2456c4", "cost": "#bc4c00"}.get(row.verdict, "#888")
        name = f"{row.switches}: {row.measure} ({row.family.replace('_', ' ')})"
        parts.append(f'<text x="480" y="{y + 4}" text-anchor="end">{name}</text>')
        parts.append(f'<path d="M{x(low)} {y}H{x(high)}" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<circle cx="{x(gain)}" cy="{y}" r="4" fill="{colour}"/>')
    return "\n".join([*parts, "</svg>\n"])
