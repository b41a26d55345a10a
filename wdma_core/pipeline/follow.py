"""Remember a transcript and follow it message by message, turning what happens into feedback and lessons."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from wdma_core.conversation import transcripts
from wdma_core.conversation.replays import Written
from wdma_core.conversation.transcripts import Message, ToolCall
from wdma_core.feedback import appraisal, calibration, credit, events, reactions, salience, tasks
from wdma_core.feedback.tasks import STEP_CHARACTERS, TASKS, Step, Task
from wdma_core.feedback.tool_results import Ending, ending_of
from wdma_core.kernel import resolve
from wdma_core.kernel.traces import find
from wdma_core.kernel.work import Access, Work, new_id
from wdma_core.lessons import courses, learning, playbooks, tool_records
from wdma_core.pipeline.remember import remember
from wdma_core.process import deferring
from wdma_core.records.enums import Decision, Feedback, Form, Source
from wdma_core.records.memory import Record, record_id
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Receipt
from wdma_core.records.retention import Critical
from wdma_core.records.tools import Classifier, Outcome, ToolResult
from wdma_core.retention import resonance
from wdma_core.revision import marking, objections

logger = logging.getLogger(__name__)
_NOT_NEWS = (Reason.REPLAYED, Reason.FORGOTTEN, Reason.NO_CONSENT, Reason.OVERTAKEN)
_TRACES_SEARCHED = 12


class Follower:
    """Keeps the running task of one session between calls."""

    def __init__(self, work: Work, session: str | None, shown: Iterable[str] = ()) -> None:
        self._work, self._policy, self._session = work, work.policy.learning, session
        self._key = tasks.key_of(work, session)
        self._shown = frozenset(shown)
        task = work.tx.documents.get(TASKS, self._key) or Task(at=work.now)
        self._task = task.but(shown=task.shown | self._shown)

    def follow(self, messages: Sequence[Message]) -> None:
        """Take in messages that have not been seen before."""
        for message in messages:
            if message.role == "user":
                self._on_request(message)
            elif message.answers:
                if message.calls:  # a hosted tool's result comes with its call
                    self._task = self._task.but(batch=self._task.batch + 1)
                self._on_result(message, message.answers)
            elif message.calls:
                self._task = self._task.but(batch=self._task.batch + 1)
            elif message.text.strip():
                self._on_answer(message)
        self._save()

    def report(self, *, succeeded: bool) -> bool:
        """Take the caller's word for how the task ended, and tell whether there was one."""
        if not self._task.steps:
            return False
        self._task = playbooks.count(self._work, self._task, succeeded=succeeded, vouched=True).but(reported=True)
        self._work.trace("task", succeeded=succeeded)
        self._save()
        return True

    def _on_request(self, message: Message) -> None:
        task = self._task
        is_idle = tasks.is_idle(task, message.at, self._policy)
        answer = task.steps[-1] if task.steps and task.steps[-1].role == "assistant" and not is_idle else None
        verdict = reactions.reaction(message.text, answer.text) if answer and self._policy.reactions else None
        corrects = verdict is reactions.Reaction.CORRECTS
        if answer and verdict:
            self._react(message, answer, corrects=corrects)
        if is_idle or not (corrects or tasks.continues(task, message.text)):
            task = tasks.after(task, message.at, self._policy)
        self._task = task.but(shown=self._shown, used=frozenset(), blamed=frozenset())
        step = Step(role="user", text=message.text[:STEP_CHARACTERS], memory_id=message.memory_id, corrects=corrects)
        if corrects and any(earlier.tool for earlier in task.steps):
            delta = salience.salience(1.0, 0.0, 0.0, self._policy)
            step = step.but(key=new_id(), depth=int(appraisal.experience(self._work, delta).depth))
        self._add(step, message)

    def _react(self, message: Message, answer: Step, *, corrects: bool) -> None:
        work = self._work
        behind = {id: record.statement() for id, record in work.visible(answer.drew_on).items()}
        if not corrects:
            for id in behind:
                events.apply(work, id, Feedback.CONFIRMED)
            return
        question = next((step.text for step in reversed(self._task.steps) if step.role == "user"), "")
        if not objections.only_relays(answer.text, question, behind.values()):
            return  # the objection may be to the assistant's own reasoning, and the memory true
        # Only a statement to the contrary ends a critical fact.
        open_to_doubt = [id for id in behind if id != message.memory_id and not _is_critical(work.get(id))]
        if (own := work.tx.memories.get(message.memory_id or "")) and open_to_doubt:
            work.tx.memories.save(own.but(revision=own.revision.but(objects_to=tuple(open_to_doubt))))
        for id in objections.disputed_by(message.text, behind).intersection(open_to_doubt):
            record = work.get(id)
            calibration.judge(work, id, held=False)
            # A longer text is not all wrong.
            if resolve.whole(work, record).status.holds and objections.is_one_statement(record.text):
                marking.replace(work, id, message.memory_id)

    def _on_result(self, message: Message, call: ToolCall) -> None:
        arguments = call.named_arguments
        outcome, doubt = self._classify(
            ToolResult(tool=call.name, arguments=arguments, text=message.text, status=message.status)
        )
        supplied = credit.suppliers(arguments, self._memories(), self._seen()) if self._policy.credit else {}
        step = Step(
            role="tool",
            text=tasks.clipped(message.text),
            memory_id=message.memory_id,
            tool=call.name,
            arguments=arguments,
            outcome=outcome,
            doubt=doubt,
            batch=self._task.batch,
            drew_on=tuple(supplied),
        )
        self._work.trace("tool", memory=message.memory_id, outcome=outcome, drew_on=step.drew_on)
        if outcome is Outcome.SUCCESS:
            self._credit(supplied, worked=True)
        elif outcome is Outcome.FAILURE:
            blamed = credit.at_fault(step.text, arguments, supplied) - self._task.blamed
            for id in sorted(blamed):
                events.apply(self._work, id, Feedback.FAILED)
            self._task = self._task.but(blamed=self._task.blamed | blamed)
            step = learning.open_episode(self._work, step, self._task)
            learning.note_refusal(self._work, step, self._session)
        self._add(step, message)
        if outcome in (Outcome.SUCCESS, Outcome.FAILURE):
            tool_records.note_call(self._work, step, self._task)
            self._task = learning.put_to_test(self._work, self._task)
        if outcome is Outcome.SUCCESS:
            self._task = learning.learn(self._work, self._task, self._session)

    def _on_answer(self, message: Message) -> None:
        behind = credit.behind_answer(message.text, self._memories(), self._seen()) if self._policy.credit else set()
        self._credit(behind - self._task.blamed, worked=False)
        self._tie_to_results(message)
        self._task = learning.conclude(self._work, self._task, self._session)
        # An answer that reports a call rests on what the call rested on.
        drew_on = tuple(sorted(behind or self._task.used))
        text = message.text[-STEP_CHARACTERS:]
        self._add(Step(role="assistant", text=text, memory_id=message.memory_id, drew_on=drew_on), message)
        if not self._task.reported:
            succeeded = not tasks.has_open_failure(self._task.steps)
            self._task = playbooks.count(self._work, self._task, succeeded=succeeded, vouched=False)

    def _tie_to_results(self, message: Message) -> None:
        """Make the tool results that an answer passes on its sources, so that it falls when they do."""
        work, steps = self._work, tasks.this_turn(self._task.steps)
        called = {step.memory_id: step.text for step in steps if step.role == "tool" and step.memory_id}
        shown = {id: r.text for id, r in work.visible(sorted(self._task.shown)).items() if _is_payload(r)}
        if not (called or shown) or (answer := work.tx.memories.get(message.memory_id or "")) is None:
            return
        request = steps[0].text if steps and steps[0].role == "user" else ""
        for part in work.with_parts(answer)[1:] or [answer]:
            # A short answer right after a call reports it, in whatever words.
            ids = credit.relayed(part.text, called or shown, request) or (() if answer.parts else called)
            results = [(record.parts or [record.id])[0] for record in work.visible(sorted(ids)).values()]
            others = [id for id, source in work.tx.memories.many(part.sources).items() if not _is_payload(source)]
            if results:
                work.tx.memories.save(part.but(sources=(*others, *results)))

    def _credit(self, ids: Iterable[str], *, worked: bool) -> None:
        used = self._task.used.union(ids)
        for id in sorted(used - self._task.used):
            events.apply(self._work, id, Feedback.USED, worked=worked)
            resonance.link(self._work, id, sorted(used))
        self._task = self._task.but(used=used)

    def _classify(self, result: ToolResult) -> Ending:
        if (classifier := self._work.runtime.classifier) is None:
            return ending_of(result)
        answer = deferring.ask(result.model_dump_json(), partial(_callers_outcome, classifier, result), None)
        return ending_of(result) if answer is None else Ending(answer)

    def _memories(self) -> dict[str, str]:
        said_now = {step.memory_id for step in tasks.this_turn(self._task.steps)}
        shown = self._work.visible(sorted(self._task.shown - said_now))
        return {id: record.statement() for id, record in shown.items() if record.form is Form.BELIEF}

    def _seen(self) -> str:
        """Return what the model had before it besides memory. An error that quotes a value did not supply it."""
        steps = tasks.this_turn(self._task.steps)
        return "\n".join(step.text for step in steps if step.role == "user" or step.outcome is Outcome.SUCCESS)

    def _add(self, step: Step, message: Message) -> None:
        self._task = tasks.with_step(self._task, step, message.at, self._policy)

    def _save(self) -> None:
        self._work.tx.name_owner(self._work.scope.owner)
        self._task = courses.note(self._work, self._task)
        self._work.tx.documents.put(TASKS, self._key, self._task, sources=tasks.sources_of(self._task.steps))


def remember_messages(
    access: Access, messages: Sequence[object], session: str | None, recalled: Sequence[str] | None
) -> list[Receipt]:
    """Return a receipt per message. `recalled` names the recalls whose contexts the agent saw."""
    parsed = transcripts.parse(messages, session, access.runtime.now(), access.policy)
    shown: set[str] | None = None

    def follow(work: Work, start: int, outcomes: list[Written]) -> None:
        nonlocal shown
        shown = _shown(work, recalled) if shown is None else shown
        news = [
            replace(message, memory_id=id)
            for (message, draft), (id, reason) in zip(parsed[start:], outcomes, strict=False)
            if reason not in _NOT_NEWS and not draft.replayed and message.role != "system"
        ]
        if news:
            Follower(work, session, shown).follow(news)

    return remember(access, [each.draft for each in parsed], follow)


def _callers_outcome(classifier: Classifier, result: ToolResult) -> Outcome | None:
    try:
        return None if (answer := classifier(result)) is None else Outcome(answer)
    except Exception as error:  # noqa: BLE001 - the caller's code must not cost them the write
        logger.warning("The classifier failed (%s), so the default one is used.", type(error).__name__)
        return None


def _is_critical(record: Record) -> bool:
    return record.retention.pinned or record.retention.critical not in (None, Critical.CORRECTION)


def _is_payload(record: Record) -> bool:
    return record.source is Source.TOOL and record.form is Form.EPISODE


def _shown(work: Work, recalled: Sequence[str] | None) -> set[str]:
    """Return the memories in the named recalls or, if none is named, in this agent's latest one."""
    if recalled is not None:
        traces = [json.loads(row.body) for id in recalled if (row := find(work, id))]
    else:
        since = work.now - timedelta(minutes=work.policy.learning.task_idle_minutes)
        asker = work.agent_digest
        recent = (json.loads(row.body) for row in work.tx.traces.newest_of("recall", _TRACES_SEARCHED))
        traces = [each for each in recent if each["asker"] == asker and datetime.fromisoformat(each["at"]) >= since][:1]
    return {
        record_id(id) for each in traces for id, decision, *_ in each.get("decisions", ()) if Decision(decision).admits
    }
