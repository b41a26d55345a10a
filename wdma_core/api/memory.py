"""One user's memory."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from wdma_core.api.chat import Chat
from wdma_core.api.handle import Handle, checked_limits, twin
from wdma_core.conversation import forget_requests, topics
from wdma_core.errors import InvalidInputError
from wdma_core.feedback import calibration
from wdma_core.influence.search import Limits
from wdma_core.kernel import checks, neighbours, resolve, traces
from wdma_core.kernel.drafts import draft_of, draft_of_row
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import read, reading, write
from wdma_core.lessons import learning, playbooks, pooling
from wdma_core.pipeline import correct, erase, follow, listing, recall
from wdma_core.pipeline.export import exported, load
from wdma_core.pipeline.follow import Follower
from wdma_core.pipeline.remember import remember
from wdma_core.records import keys
from wdma_core.records.audit import Trace
from wdma_core.records.base import Time
from wdma_core.records.calibration import CalibrationReport
from wdma_core.records.consent import Consent
from wdma_core.records.enums import Feedback, Kind, Source, Status
from wdma_core.records.lessons import Lesson, Playbook
from wdma_core.records.results import Context, ForgetRequest, Receipt, StoredMemory
from wdma_core.records.retention import Expectation, Heat, Tier
from wdma_core.records.training import TrainingRecord, TrainingTier
from wdma_core.records.triggers import Action, Condition, Firing, Trigger
from wdma_core.retention import habits, review, tiers
from wdma_core.revision import history, judging
from wdma_core.training import collection
from wdma_core.triggers import conditions, schedule
from wdma_core.triggers import stored as stored_triggers
from wdma_core.turns.reading import read as read_turn


class Memory(Handle):
    """One user's memory, as one agent sees it. Get it from `MemoryStore.memory`. It is safe across threads."""

    # Storing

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
        """Store a text. On return it is durable and recallable, and what it outdates is marked.

        `source` is user, assistant, tool or document, and `origin` names the tool, site or file. `at` is when it was
        said, and `expires` when it stops being true. `category` is a label for consent and calibration. `kind` and
        `decay` override how it is classed, and `pinned` puts it in every context. Of the texts with one `key` the
        latest is current, and `replaces` names a memory that this one supersedes.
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

    def begin(self) -> "Memory":
        """Return a handle for one piece of work, such as a turn, that cannot bring back what is deleted meanwhile.

        After an `erase`, nothing more is stored through it. After a `forget`, nothing that the assistant or a tool
        says is, since that may repeat what was forgotten. A single call is guarded like this by itself.
        """
        with reading(self._access) as work:
            return Memory(self._access._replace(began=work.state.revision))

    def chat(self, session: str) -> Chat:
        """Return the chat history of one session."""
        return Chat(self._access, checks.owner_name(session, "session"))

    # Recalling and looking

    def recall(
        self,
        query: str,
        *,
        budget: int = 1000,
        as_of: Time | None = None,
        where: Mapping[str, Any] | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int | None = None,
        exclude: Sequence[str] = (),
    ) -> Context:
        """Return what may enter a prompt for this query, in at most `budget` tokens and `limit` memories.

        `as_of` asks what was true then. `where` filters on metadata with Chroma's operators, `since` and `until` on
        when things were said, and `exclude` by id.
        """
        return self._recall(query, checked_limits(where, since, until, exclude), budget, limit, as_of, is_preview=False)

    def preview(
        self,
        query: str,
        *,
        budget: int = 1000,
        as_of: Time | None = None,
        where: Mapping[str, Any] | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int | None = None,
        exclude: Sequence[str] = (),
    ) -> Context:
        """Return what `recall` would, but leave no trace and use up no alert. Its `trace_id` is empty."""
        return self._recall(query, checked_limits(where, since, until, exclude), budget, limit, as_of, is_preview=True)

    def profile(self, *, budget: int = 1000) -> Context:
        """Return who the user is now: identity, standing instructions, critical facts and lasting preferences."""
        return recall.recall_profile(self._access, checks.count(budget, "budget"))

    def _recall(
        self, query: str, limits: Limits, budget: int, limit: int | None, as_of: Time | None, *, is_preview: bool
    ) -> Context:
        return recall.recall(
            self._access,
            checks.query(query),
            limits,
            budget=checks.count(budget, "budget"),
            limit=None if limit is None else checks.count(limit, "limit", least=1),
            as_of=None if as_of is None else checks.moment(as_of, "as_of", end_of_day=True),
            is_preview=is_preview,
        )

    def get(self, id: str) -> StoredMemory:
        """Return one memory, or raise `NotFoundError`."""
        with reading(self._access) as work:
            return resolve.presented(*resolve.piece_named(work, id))

    def history(self, id: str) -> list[StoredMemory]:
        """Return a belief with all that it replaced, was replaced by or is disputed by, oldest first."""
        with reading(self._access) as work:
            return history.history(work, id)

    # Correcting

    def update(self, id: str, *, metadata: Mapping[str, Any] | None = None, pinned: bool | None = None) -> StoredMemory:
        """Merge keys into a memory's metadata, or pin it, which puts it in every context. Its owner cannot change."""
        changes = None if metadata is None else checks.metadata(metadata)
        return write(
            self._access, correct.update, id, changes, None if pinned is None else checks.flag(pinned, "pinned")
        )

    def feedback(self, id: str, event: str, text: str | None = None) -> StoredMemory:
        """Report that a memory was `used`, `confirmed`, `corrected` or `failed`, and return it as it now stands.

        `corrected` ends the belief. With `text`, the user's new statement replaces it, and is what is returned.
        """
        happened = checks.choice(event, Feedback, "event")
        if text is not None:
            if happened is not Feedback.CORRECTED:
                raise InvalidInputError(f"Only 'corrected' takes a replacement text, and '{happened}' does not.")
            return correct.replace_with(self._access, id, text)
        return write(self._access, correct.give_feedback, id, happened)

    def restore(self, id: str) -> StoredMemory:
        """Undo whatever superseded or disputed a memory."""
        return write(self._access, correct.restore, id)

    def revoke(self, id: str | None = None, *, origin: str | None = None) -> int:
        """Keep one memory, or everything from one origin, out of prompts without deleting it. Return how many."""
        return write(self._access, correct.revoke, id, checks.label(origin, "origin"))

    def release(self, id: str) -> StoredMemory:
        """Let a quarantined or revoked memory back in, with its source's trust."""
        write(self._access, correct.release, id)
        judging.judge_waiting(self._access)
        with reading(self._access) as work:
            return resolve.presented(*resolve.piece_named(work, work.get(id).id))

    # The user's rights, which outrank every policy

    def consent(self, granted: bool = True, *, session: str | None = None, category: str | None = None) -> None:
        """Record the user's answer, for everything or for one session or category. The most specific answer wins.

        What is refused is neither stored nor recalled. What was stored before stays until it is forgotten.
        """
        labels = checks.label(session, "session"), checks.label(category, "category")
        answer = Consent(granted=checks.flag(granted, "granted"), session=labels[0], category=labels[1])
        write(self._access, correct.consent, answer)

    def consents(self) -> list[Consent]:
        """Return the user's answers."""
        with reading(self._access) as work:
            return list(work.state.consents)

    def forget(self, id: str | Sequence[str]) -> int:
        """Delete for good the message that holds a memory, with all that derives from it. Return how many went.

        An id from `sentences` or `about` deletes that sentence alone. Several ids go together, or none does.
        """
        ids = id if isinstance(id, list | tuple) else [id]
        with observed("forget"):
            return erase.forget(self._access, [checks.text(each, "A memory's id", checks.MAX_LABEL) for each in ids])

    def sentences(self, id: str) -> list[StoredMemory]:
        """Return each fact of the message that holds a memory, under an id that names it alone."""
        with reading(self._access) as work:
            return topics.presented(work, topics.facts_in(work.with_parts(work.get(work.get(id).root))))

    def about(self, topic: str) -> list[StoredMemory]:
        """Return the sentences that a topic covers, whatever their status, oldest first. It changes nothing.

        This is what would go: look it over, and pass the ids to `forget`.
        """
        facts = topics.about(self._access, checks.query(topic))
        with reading(self._access) as work:
            return topics.presented(work, facts)

    def forget_requests(self) -> list[ForgetRequest]:
        """Return what the user has asked in plain words to have forgotten, newest first, until each is settled."""
        forget_requests.grant_pending(self._access)
        with reading(self._access) as work:
            return forget_requests.waiting(work)

    def settle_request(self, id: str, *, delete: bool) -> int:
        """Delete for good what a request keeps out of prompts, or else let that back in. Return how many that is."""
        return erase.settle_request(self._access, id, delete=checks.flag(delete, "delete"))

    def erase(self, *, namespaces: bool = False) -> int:
        """Delete for good everything of this user, whichever agent wrote it. Return how many memories went.

        A LangGraph store makes each namespace a user of its own. With `namespaces`, those that have this user's id
        as a label go too, such as `("memories", user)`. Without it, a warning names any that stay.
        """
        return erase.erase(self._access, namespaces=checks.flag(namespaces, "namespaces"))

    def export(self) -> dict[str, Any]:
        """Return everything of this user as JSON data, whichever agent wrote it."""
        with reading(self._access) as work:
            return exported(work)

    def load(self, export: Mapping[str, Any]) -> int:
        """Take in an export, history and all, for a user who has no other data. Return how many are new."""
        return load(self._access, export)

    # Explaining

    def explain(self, trace_id: str) -> Trace:
        """Return one recorded decision, and for a recall the text that it gave. Printing it explains it."""
        with reading(self._access) as work:
            return traces.explain(work, trace_id, read_turn)

    def traces(self, *, limit: int = 50, offset: int = 0) -> list[Trace]:
        """Return a page of recorded decisions, newest first."""
        with reading(self._access) as work:
            return traces.page(work, checks.count(limit, "limit"), checks.count(offset, "offset"), read_turn)

    # What was learned

    def lessons(self) -> list[Lesson]:
        """Return what has been learned about tools, newest first, then what the project has pooled."""
        with reading(self._access) as work:
            found = [*neighbours.holding(work, keys.LESSON, learning.MOST_LESSONS), *pooling.pooled(work)]
        return [learning.presented(record) for record in found if not record.hold]

    def playbooks(self) -> list[Playbook]:
        """Return the tool sequences that have been tried, the most successful first."""
        return read(self._access, playbooks.listed)

    def report_task(self, succeeded: bool, *, session: str | None = None) -> bool:
        """Say how the latest task of a session ended, which counts for or against its playbook.

        Return False if the session has no task.
        """
        session = checks.label(session, "session") or self._access.scope.session
        succeeded = checks.flag(succeeded, "succeeded")
        return write(self._access, lambda work: Follower(work, session).report(succeeded=succeeded))

    def calibration(self) -> CalibrationReport:
        """Return how well confidence has matched outcomes. Printing it draws the reliability diagram."""
        with reading(self._access) as work:
            return calibration.report(calibration.judgements(work))

    def training_records(self, tier: str | None = None) -> list[TrainingRecord]:
        """Return the D0-D5 records, or those of one tier, oldest first."""
        wanted = None if tier is None else checks.choice(tier, TrainingTier, "tier")
        return read(self._access, collection.training_records, wanted)

    # Ageing

    def heat(self, id: str) -> Heat:
        """Return how warm a memory is now, its tier, and what that follows from."""
        with reading(self._access) as work:
            return tiers.heat_of(work, work.get(id))

    def expected(self) -> list[Expectation]:
        """Return the requests and tool runs that keep coming at the same time, soonest first."""
        with reading(self._access) as work:
            return habits.expected(work)

    def prunable(self) -> list[StoredMemory]:
        """Return the old, unused episodes that upkeep proposes to delete."""
        with reading(self._access) as work:
            return [resolve.presented(record, resolve.whole(work, record)) for record in review.all_prunable(work)]

    # Triggers

    def add_trigger(
        self,
        when: str,
        *actions: Action | Mapping[str, str],
        memory_id: str | None = None,
        where: Mapping[str, Any] | None = None,
        kind: str | None = None,
        tag: str | None = None,
        agent: str | None = None,
        level: float | None = None,
        at: Time | None = None,
        before: timedelta | None = None,
        every: timedelta | None = None,
        repeat: bool = False,
        source: str = "user",
    ) -> Trigger:
        """Do `actions`, such as `{"do": "alert", "value": "Renew it."}`, when a condition is met.

        It watches one `memory_id`, or all memories that pass `where`, `kind`, `tag` and `agent`. `level` is for the
        heat conditions, `at` and `every` for `time`, and `before` for `expiry` and `expected`.
        """
        checked_limits(where, None, None)
        before, every = checks.period(before, "before"), checks.period(every, "every")
        scope, now = self._access.scope, self._access.runtime.now()
        first = checks.moment(at, "at") if at is not None else now + every if every else None
        settings: dict[str, object] = {
            "memory_id": checks.label(memory_id, "memory_id"),
            "where": None if where is None else checks.metadata(where, may_have_operators=True),
            "kind": kind,
            "tag": checks.label(tag, "tag"),
            "agent": checks.label(agent, "agent"),
            "level": level,
        }
        settings |= {"before": before, "every": every, "repeat": repeat, "source": source, "actions": actions}
        settings |= {"id": "", "when": checks.choice(when, Condition, "when"), "at": first, "created_at": now}
        trigger = conditions.parsed(settings | {"author": scope.agent, "project": scope.project}, self._access.policy)
        return write(self._access, schedule.add, trigger)

    def triggers(self) -> list[Trigger]:
        """Return the triggers that are waiting, oldest first."""
        with reading(self._access) as work:
            return stored_triggers.waiting(work)

    def remove_trigger(self, id: str) -> None:
        """Delete a trigger, or raise `NotFoundError`."""
        write(self._access, stored_triggers.remove_named, checks.label(id, "id") or "")

    def firings(self, *, limit: int = 100) -> list[Firing]:
        """Return the latest firings that this handle may see, newest first, each with any error."""
        with reading(self._access) as work:
            return stored_triggers.firings(work)[: checks.count(limit, "limit")]

    # This comes last, since in the class it hides the built-in list.

    def list(
        self,
        *,
        where: Mapping[str, Any] | None = None,
        since: Time | None = None,
        until: Time | None = None,
        status: str | None = None,
        kind: str | None = None,
        source: str | None = None,
        origin: str | None = None,
        session: str | None = None,
        tier: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> list[StoredMemory]:
        """Return a page of memories, newest first. Summaries and rules are listed only by their `tier`."""
        limits = checked_limits(where, since, until)
        labels = {
            "source": None if source is None else checks.choice(source, Source, "source"),
            "origin": checks.label(origin, "origin"),
            "session": checks.label(session, "session"),
        }
        standing = None if status is None else checks.choice(status, Status, "status")
        wanted = labels | {"status": standing, "kind": None if kind is None else checks.choice(kind, Kind, "kind")}
        paging = {"limit": checks.count(limit, "limit"), "offset": checks.count(offset, "offset")}
        stage = None if tier is None else checks.choice(tier, Tier, "tier")
        with reading(self._access) as work:
            records = listing.walk(work, limits, standing, stage, **labels)
            return listing.page(work, records, limits, wanted, **paging)

    aremember = twin(remember)
    aremember_many = twin(remember_many)
    aremember_messages = twin(remember_messages)
    abegin = twin(begin)
    arecall = twin(recall)
    apreview = twin(preview)
    aprofile = twin(profile)
    aget = twin(get)
    alist = twin(list)
    ahistory = twin(history)
    aupdate = twin(update)
    afeedback = twin(feedback)
    arestore = twin(restore)
    arevoke = twin(revoke)
    arelease = twin(release)
    aconsent = twin(consent)
    aconsents = twin(consents)
    aforget = twin(forget)
    asentences = twin(sentences)
    aabout = twin(about)
    aforget_requests = twin(forget_requests)
    asettle_request = twin(settle_request)
    aerase = twin(erase)
    aexport = twin(export)
    aload = twin(load)
    aexplain = twin(explain)
    atraces = twin(traces)
    alessons = twin(lessons)
    aplaybooks = twin(playbooks)
    areport_task = twin(report_task)
    acalibration = twin(calibration)
    atraining_records = twin(training_records)
    aheat = twin(heat)
    aexpected = twin(expected)
    aprunable = twin(prunable)
    aadd_trigger = twin(add_trigger)
    atriggers = twin(triggers)
    aremove_trigger = twin(remove_trigger)
    afirings = twin(firings)
