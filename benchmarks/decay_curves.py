"""Plot the decay curves from the heat function: python -m benchmarks.decay_curves > docs/decay.svg"""

import math
from collections.abc import Callable

from wdma_core.policy.retention import RetentionPolicy
from wdma_core.records.retention import Critical, Regime, RetentionState
from wdma_core.retention.heat import heat

LEFT, TOP, WIDTH, HEIGHT = 40, 14, 440, 220
FIRST_DAY, LAST_DAY, STEPS = 0.1, 1000, 40
INTERACTION_HOURS_A_DAY = 0.5
PROMOTED = RetentionState(regime=Regime.PROMOTED)
CURVES = {
    "skill, procedural": ("procedural", RetentionState(regime=Regime.SKILL), "#1a7f37"),
    "critical, semantic": ("semantic", PROMOTED.model_copy(update={"critical": Critical.SAFETY}), "#cf222e"),
    "promoted, preference": ("preference", PROMOTED, "#8250df"),
    "promoted, semantic": ("semantic", PROMOTED, "#0969da"),
    "promoted, episodic": ("episodic", PROMOTED, "#1b7c83"),
    "buffer, semantic": ("semantic", RetentionState(), "#9a6700"),
    "buffer, episodic": ("episodic", RetentionState(), "#bc4c00"),
}


def x_of(days: float) -> float:
    return round(LEFT + WIDTH * math.log(days / FIRST_DAY) / math.log(LAST_DAY / FIRST_DAY), 1)


def y_of(value: float) -> float:
    return round(TOP + HEIGHT * (1 - value), 1)


def label(x: float, y: float, text: str, anchor: str = "start", colour: str = "#57606a") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def level(value: float, dashes: str = "none") -> str:
    return f'<path d="M{LEFT} {y_of(value):g}h{WIDTH}" stroke="#afb8c1" stroke-dasharray="{dashes}"/>'


def line(heat_after: Callable[[float], float], colour: str) -> str:
    days = [FIRST_DAY * (LAST_DAY / FIRST_DAY) ** (step / STEPS) for step in range(STEPS + 1)]
    points = " ".join(f"{x_of(day):g},{y_of(heat_after(day)):g}" for day in days)
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'


def plot() -> str:
    policy = RetentionPolicy()
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 280" font-family="sans-serif" font-size="12">',
        "<title>Heat over time for each decay regime</title>",
        '<rect width="640" height="280" fill="#fff"/>',
        level(0),
        label(LEFT + WIDTH / 2, 272, "days unused, with half an hour of interaction a day", "middle"),
    ]
    parts += [label(LEFT - 6, y_of(value) + 4, f"{value:g}", "end") for value in (0, 0.5, 1)]
    parts += [label(x_of(days), TOP + HEIGHT + 16, f"{days:g}", "middle") for days in (0.1, 1, 10, 100, 1000)]
    for name, value in (("cold below", policy.cold_below), ("archived below", policy.archive_below)):
        parts += [level(value, "4"), label(LEFT + 4, y_of(value) - 4, f"{name} {value:g}")]
    for row, (name, (kind, state, colour)) in enumerate(CURVES.items()):

        def heat_after(days: float, kind: str = kind, state: RetentionState = state) -> float:
            return heat(kind, state, days, days * INTERACTION_HOURS_A_DAY, policy)

        parts += [line(heat_after, colour), label(LEFT + WIDTH + 12, 84 + 24 * row, name, colour=colour)]
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(plot())
