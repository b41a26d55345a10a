"""How far the fallback estimate is from the true count: python -m benchmarks.token_estimate"""

from pathlib import Path
from statistics import median

from wdma_core.models.tokens import estimate_tokens, token_counter

ROOT = Path(__file__).parent.parent
SAMPLES = {
    "prose": "benchmarks/data/pairs_tuning.tsv",
    "code": "wdma_core/store.py",
    "JSON": "tests/production/stores/format_1/expected.json",
}

for name, path in SAMPLES.items():
    text = (ROOT / path).read_text(encoding="utf-8").replace("\t", " ")
    pieces = [text[start : start + 1000] for start in range(0, len(text) - 1000, 1000)]
    ratios = [estimate_tokens(piece) / token_counter("o200k_base")(piece) for piece in pieces]
    print(f"{name}: {median(ratios):.2f} times the true count, from {min(ratios):.2f} to {max(ratios):.2f}")
