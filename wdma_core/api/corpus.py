"""The gate for somebody else's documents."""

from collections.abc import Iterable, Mapping
from typing import Any

from wdma_core.api.handle import Handle, twin
from wdma_core.corpus import opinions
from wdma_core.corpus.provenance import Reading, provenance_of
from wdma_core.corpus.versions import Chunk
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks, traces
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import reading, write
from wdma_core.pipeline import screen
from wdma_core.records.audit import Trace
from wdma_core.records.enums import Feedback
from wdma_core.records.results import Screening


class Corpus(Handle):
    """Screens documents that a retriever found. It stores traces and feedback, and never their text."""

    def screen(
        self,
        query: str,
        documents: Iterable[Mapping[str, Any]],
        *,
        budget: int | None = None,
        only_relevant: bool = False,
        same_by: Reading | None = None,
        later_by: Reading | None = None,
    ) -> Screening:
        """Judge dicts with `text` and perhaps `metadata`, best first, keeping at most `budget` tokens of them.

        One with `opaque` set, such as an image with a caption, is never merged or changed. `only_relevant` keeps out
        what does not bear on the query. `same_by` and `later_by` say what makes two documents the same and which is
        later, each as a metadata key or a function of the metadata.
        """
        given = checks.batch(documents, "documents")
        if not all(isinstance(each, Mapping) and isinstance(each.get("metadata", {}), Mapping) for each in given):
            raise InvalidInputError("Each document must be a dict with 'text' and, if any, a dict of 'metadata'.")
        read = []
        for each in given:
            text, metadata = checks.text(each.get("text")), each.get("metadata", {})
            is_opaque = bool(each.get("opaque")) or not text.strip()
            read.append(screen.Given(Chunk(text, provenance_of(metadata, same_by, later_by), is_opaque), metadata))
        limit = None if budget is None else checks.count(budget, "budget")
        with observed("screen"):
            query = checks.text(query, "query", checks.MAX_QUERY)
            return screen.screen(self._access, query, read, limit, only_relevant=only_relevant)

    def feedback(self, text: str, event: str) -> None:
        """Report that the document with this text was `used`, `confirmed`, `corrected` or `failed`."""
        write(self._access, opinions.note, checks.text(text), checks.choice(event, Feedback, "event"))

    def release(self, text: str) -> None:
        """Let the document with this text through, whatever quarantine or feedback said of it."""
        write(self._access, opinions.note, checks.text(text), None)

    def explain(self, trace_id: str) -> Trace:
        """Return one recorded decision. Printing it explains it in plain words."""
        with reading(self._access) as work:
            return traces.explain(work, trace_id)

    def traces(self, *, limit: int = 50, offset: int = 0) -> list[Trace]:
        """Return a page of recorded decisions, newest first."""
        with reading(self._access) as work:
            return traces.page(work, checks.count(limit, "limit"), checks.count(offset, "offset"))

    aexplain = twin(explain)
    atraces = twin(traces)
    ascreen = twin(screen)
    afeedback = twin(feedback)
    arelease = twin(release)
