"""Fit what the multilingual embedder needs, and write it into the package.

    pip install torch && python -m benchmarks.multilingual [bridge] [acts] [roles] [situations] [news] [changes]

A new bridge changes every vector, so stores that were built with the old one need a reindex.
"""

import random
import sys

import torch

from benchmarks.multilingual import bridge, changes, classifiers

STEPS = {
    "bridge": bridge.train,
    "acts": classifiers.train_what_it_does,
    "roles": classifiers.train_what_it_holds,
    "situations": classifiers.train_situations,
    "news": classifiers.train_news,
    "changes": changes.train,
}

torch.set_flush_denormal(True)
for name in sys.argv[1:] or STEPS:
    random.seed(0), torch.manual_seed(0)
    STEPS[name]()
