"""OpenTelemetry spans and metrics for a host that has set it up. They carry no text and no user's id."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def observed(operation: str) -> Iterator[dict[str, int]]:
    """Time an operation. Counts put in the yielded dict become attributes of its span."""
    counts: dict[str, int] = {}
    if "opentelemetry.trace" not in sys.modules and "opentelemetry.metrics" not in sys.modules:
        yield counts
        return
    from opentelemetry.trace import StatusCode

    tracer, durations = _instruments()
    labels, started = {"wdma.operation": operation}, time.perf_counter()
    # An exception's message may quote the caller's input, so only its type is recorded.
    with tracer.start_as_current_span(
        f"wdma.{operation}", record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield counts
        except Exception as error:
            labels["error.type"] = type(error).__name__
            span.set_status(StatusCode.ERROR)
            raise
        finally:
            span.set_attributes(labels | {f"wdma.{name}": count for name, count in counts.items()})
            durations.record(time.perf_counter() - started, labels)


@cache
def _instruments() -> tuple[Any, Any]:
    from opentelemetry import metrics, trace

    return trace.get_tracer("wdma"), metrics.get_meter("wdma").create_histogram("wdma.operation.duration", unit="s")
