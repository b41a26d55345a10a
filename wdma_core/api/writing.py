"""The calls that store."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wdma_core.api.handle import Handle, twin
from wdma_core.kernel import checks
from wdma_core.kernel.drafts import draft_of, draft_of_row
from wdma_core.pipeline import follow
from wdma_core.pipeline.remember import remember
from wdma_core.records.base import Time
from wdma_core.records.results import Receipt


class Writing(Handle):
    """Remembering."""

    def remember(
        self,
        text: str,
        *,
        source: str = "user",
        origin: str | None = None,
        speaker: str | None = None,
        at: Time | None = None,
        session: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        category: str | None = None,
        kind: str | None = None,
        decay: str | None = None,
        pinned: bool = False,
        expires: Time | None = None,
        key: str | None = None,
        replaces: str | None = None,
    ) -> Receipt:
        """Store a text. On return it is durable and recallable, and what it plainly replaces is superseded.

        `source` is user, assistant, tool or document, and `origin` names the tool, site or file. `at` is when it was
        said, and `expires` when it stops being true. `category` is a label for consent and calibration. `kind` and
        `decay` override how it is classed. Of the texts with one `key` the latest is current, and `replaces` names a
        memory that this one supersedes.
        """
        draft = draft_of(
            self._access.runtime.now(),
            text,
            source=source,
            origin=origin,
            speaker=speaker,
            at=at,
            session=self._access.scope.session if session is None else session,
            metadata=metadata,
            category=category,
            kind=kind,
            decay=decay,
            pinned=pinned,
            expires=expires,
            key=key,
            replaces=replaces,
        )
        return remember(self._access, [draft])[0]

    def remember_many(self, rows: Iterable[Mapping[str, Any]]) -> list[Receipt]:
        """Store dicts of the arguments of `remember`. All are checked before any is stored."""
        now, session = self._access.runtime.now(), self._access.scope.session
        drafts = [draft_of_row(now, row, n, session) for n, row in enumerate(checks.batch(rows, "rows"))]
        return remember(self._access, drafts)

    def remember_messages(
        self,
        messages: Iterable[Any],
        *,
        session: str | None = None,
        recalled: Sequence[str] | None = None,
    ) -> list[Receipt]:
        """Store a transcript, and learn from its tool calls. Feeding it again changes nothing.

        It takes OpenAI-style dicts, or LangChain's or LlamaIndex's messages. A short reply is kept with the question
        before it, which in a named `session` may have come in an earlier call.

        A message may also have `id`, `at` and `metadata`, and a tool's a `status` of success, error or refused.
        With `replayed` true it is old history, which counts only if these words were never taken in.
        `recalled` holds the `trace_id` of each context that the agent saw; by default it is the latest recall.
        """
        session = checks.label(session, "session") or self._access.scope.session
        traces = None if recalled is None else checks.ids(recalled, "recalled")
        return follow.remember_messages(self._access, checks.batch(messages, "messages"), session, traces)

    aremember = twin(remember)
    aremember_many = twin(remember_many)
    aremember_messages = twin(remember_messages)
