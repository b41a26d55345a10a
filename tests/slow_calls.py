"""Notice any model, server or caller's function that runs while its thread is in a transaction."""

import threading
import traceback
from contextlib import contextmanager
from functools import wraps

from wdma_core.feedback import appraisal
from wdma_core.kernel.runtime import Runtime
from wdma_core.models import embedder, llm, network
from wdma_core.pipeline import follow
from wdma_core.storage.database import Database
from wdma_core.storage.index import VectorIndex
from wdma_core.triggers import handlers

SLOW = [
    (network.Network, "run"),
    (embedder, "within"),
    (llm, "within"),
    (VectorIndex, "_use"),
    (appraisal, "_verdict"),
    (follow, "_callers_outcome"),
    (handlers, "_call"),
    (Runtime, "now"),
]
found = []
_inside = threading.local()


def watch():
    connection = Database._connection

    @contextmanager
    def watched(self, *args, **options):
        _inside.database = self
        with connection(self, *args, **options) as opened:
            yield opened

    Database._connection = watched
    for holder, name in SLOW:
        setattr(holder, name, _noting(getattr(holder, name)))


def _noting(call):
    @wraps(call)
    def noted(*args, **options):
        if (database := getattr(_inside, "database", None)) and database._held.connection is not None:
            found.append("".join(traceback.format_stack(limit=12)))
        return call(*args, **options)

    return noted
