"""Train the small models that choose what a context holds, and write them into the package.

pip install torch
python -m benchmarks.relevance    # about ten minutes, after the judge
"""

import argparse
import random

import torch

from benchmarks.relevance import chances, instructions, roles

STAGES = {
    "roles": lambda: roles.train(measure=False),
    "instructions": instructions.train,
    "bearing": chances.train_bearing,
    "network": chances.train_network,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES)
    parser.add_argument("--measure", action="store_true", help="first score the classifier on a held-out sixth")
    args = parser.parse_args()
    random.seed(0), torch.manual_seed(0), torch.set_flush_denormal(True)
    if args.measure:
        roles.train(measure=True)
    for stage in args.stages:
        STAGES[stage]()
