"""Notice any model, server or caller's function that runs while its thread is in a transaction."""

import threading
import traceback
from contextlib import contextmanager
from functools import wraps

from wdma_core.feedback import appraisal
from wdma_core.kernel.runtime import Runtime
from wdma_core.lessons import offering
from wdma_core.models import embedder, llm, memo, network
from wdma_core.pipeline import follow
from wdma_core.process import deferring
from wdma_core.storage.database import Database
from wdma_core.storage.index import VectorIndex
from wdma_core.triggers import handlers

SLOW = [
    (network.Network, "run"),
    (network.Network, "run_on"),
    (embedder, "within"),
    (llm, "within"),
    (VectorIndex, "_use"),
    (appraisal, "_verdict"),
    (follow, "_callers_outcome"),
    (handlers, "_call"),
    (Runtime, "now"),
]
# These are slow only when their cache is cold, so what counts is whether they could have been deferred.
CACHED = [(memo, "_key"), (offering, "_name_vector")]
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
    for holder, name in CACHED:
        setattr(holder, name, _noting(getattr(holder, name), unless=lambda: deferring._running.questions))


def _noting(call, unless=bool):
    @wraps(call)
    def noted(*args, **options):
        database = getattr(_inside, "database", None)
        if database and database._held.connection is not None and not unless():
            found.append("".join(traceback.format_stack(limit=12)))
        return call(*args, **options)

    return noted
