"""A small trained model that tells whether one sentence outdates another. NOTICE says where it comes from."""

import math
from collections.abc import Sequence
from pathlib import Path

from wdma_core.models.network import Network

TOKENIZER = Path(__file__).with_name("tokenizer.json")
WEIGHTS = Path(__file__).with_name("weights.onnx")
_MOST_TOKENS = 62  # of each sentence; the network tells distances apart up to 128

_network = Network(lambda: (TOKENIZER, WEIGHTS), threads=1)  # it runs beside the agent's own calls


def chance(earlier: str, later: str) -> float:
    """Return how likely it is that one person's earlier sentence no longer holds after the later."""
    odds = float(_network.run(joined(_network.tokens(earlier), _network.tokens(later))))
    return 1 / (1 + math.exp(-odds))


def joined(earlier: Sequence[int], later: Sequence[int]) -> list[int]:
    """Join two tokenised sentences, with the later as the premise."""
    start, end = earlier[0], earlier[-1]
    return [start, *later[1:-1][:_MOST_TOKENS], end, *earlier[1:-1][:_MOST_TOKENS], end]
