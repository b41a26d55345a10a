"""The calls that explain."""

from wdma_core.api.handle import Handle, twin
from wdma_core.kernel import checks, traces
from wdma_core.kernel.work import reading
from wdma_core.records.audit import Trace


class Auditing(Handle):
    """Traces."""

    def explain(self, trace_id: str) -> Trace:
        """Return one recorded decision. Printing it explains it in plain words."""
        with reading(self._access) as work:
            return traces.explain(work, trace_id)

    def traces(self, *, limit: int = 50, offset: int = 0) -> list[Trace]:
        """Return a page of recorded decisions, newest first."""
        with reading(self._access) as work:
            rows = work.tx.traces.newest(checks.count(limit, "limit"), checks.count(offset, "offset"))
            return [traces.readable(work, row) for row in rows]

    aexplain = twin(explain)
    atraces = twin(traces)
