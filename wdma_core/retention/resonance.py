"""Warmth that spreads from a used memory to its neighbours."""

from collections.abc import Callable, Iterable

from wdma_core.policy.retention import RetentionPolicy


def spread(
    start: str, heat: float, neighbours: Callable[[str], Iterable[str]], policy: RetentionPolicy
) -> dict[str, float]:
    """Return heat × spread × damping^hops for each memory reached, nearest first.

    At most `resonance_limit` memories are reached, and `neighbours` is asked about no others but `start`.
    """
    gains: dict[str, float] = {}
    frontier = [start]
    for hops in range(1, policy.resonance_depth + 1):
        gain, known = heat * policy.resonance_spread * policy.resonance_damping**hops, len(gains)
        for neighbour in (neighbour for id in frontier for neighbour in neighbours(id) if neighbour != start):
            gains.setdefault(neighbour, gain)
            if len(gains) == policy.resonance_limit:
                return gains
        frontier = list(gains)[known:]
    return gains
