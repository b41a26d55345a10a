"""Find the sentences for which a text was quarantined."""

import re
from itertools import pairwise

from wdma_core.models.guard import planted_instruction

_JOINT = re.compile(r"""(?<=[.!?。！？])["')]?\s+|\n+|["'][\]}]*\s*[,:]\s*[\[{]*(?=["'])|<!--|-->""")
_MOST_MARKED = 5


def marked(text: str) -> list[tuple[str, bool]]:
    """Cut a text into stretches, and tell of each whether the guard objects to it. This runs a model."""
    edges = sorted({0, len(text), *(joint.end() for joint in _JOINT.finditer(text))})
    found: list[tuple[int, int]] = []
    # As the guard reads them: each sentence, and failing that each two neighbours.
    for spans in (pairwise(edges), zip(edges, edges[2:], strict=False)):
        for start, end in spans:
            is_apart = not found or start >= found[-1][1]
            if len(found) < _MOST_MARKED and is_apart and planted_instruction(text[start:end]):
                found.append((start, end))
        if found:
            break
    cuts = [0, *(edge for span in found for edge in span), len(text)]
    return [(text[start:end], bool(n % 2)) for n, (start, end) in enumerate(pairwise(cuts)) if start < end]
