"""What each victim of `faults` would otherwise load anew. They are forked from a process that has imported this."""

import tempfile

import chromadb  # noqa: F401
import onnxruntime  # noqa: F401

from benchmarks.victims import BUSY
from tests.helpers import hashed_words
from tests.storage import released  # noqa: F401
from wdma_core import MemoryStore

with tempfile.TemporaryDirectory() as folder:
    policy = BUSY.but(revision={"enabled": False}, upkeep={"background": False})
    with MemoryStore.open(folder, embedder=hashed_words, policy=policy) as store:
        store.memory(user="u").forget(store.memory(user="u").remember("Parcel zq0x0y arrived").id)
