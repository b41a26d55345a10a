"""Score the recognition of critical statements, and the requests that they reach, on model-labelled sets.

python -m benchmarks.critical [--set development] [--embedder words] [--misses] [--refit]
"""

from pathlib import Path

from wdma_core.models.embedder import default_embedder
from wdma_core.retention import critical
from wdma_core.retention.critical.classifier import DEFAULT_WEIGHTS, fit


def refit() -> None:
    (Path(critical.__file__).parent / DEFAULT_WEIGHTS).write_bytes(fit(default_embedder().embed).to_bytes())
