"""Tests say the same things again and again, and a network's answer follows from its input alone."""

from functools import lru_cache

from wdma_core.models.network import Network


def run_each_input_once():
    run = lru_cache(4096)(Network.run)
    Network.run = lambda network, ids: run(network, tuple(ids)).copy()
