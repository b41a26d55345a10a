"""Turn a recovery into a lesson, and keep score of how lessons fare."""

from collections.abc import Iterable, Sequence

from wdma_core.feedback import appraisal, events, salience, tasks
from wdma_core.feedback.tasks import Step, Task
from wdma_core.feedback.worth import is_verified, verification
from wdma_core.kernel import neighbours
from wdma_core.kernel.derived import derive
from wdma_core.kernel.work import Work, new_id
from wdma_core.lessons import controls, pooling, rules, tool_records
from wdma_core.lessons.conditions import condition_of, signature
from wdma_core.lessons.episodes import EPISODES, Episode, Recovery
from wdma_core.lessons.recoveries import Resolution, resolutions, substitutions
from wdma_core.records import keys
from wdma_core.records.detail import Detail
from wdma_core.records.enums import Feedback, Form, Kind, Source
from wdma_core.records.learning import Experience
from wdma_core.records.lessons import Lesson, Rule
from wdma_core.records.memory import Entry, Record
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import general, implicated

MOST_LESSONS = 500
_MOST_PER_TOOL = 32
_COST_OF_A_FAILURE = 0.3


def of_tool(work: Work, tool: str) -> list[Record]:
    """Return the lessons about one tool that this handle may read."""
    return neighbours.holding(work, keys.lesson_about(work.digest(tool)), _MOST_PER_TOOL)


def rule_of(record: Record) -> Rule:
    """Return what a lesson says."""
    return record.detail["rule"]


def is_retired(record: Record) -> bool:
    """Tell whether a lesson is no longer offered."""
    return record.expires is not None or is_way_round(record)


def is_way_round(record: Record) -> bool:
    """Tell whether a lesson that was not vetted when it was learned may lead round a control."""
    return not record.detail.get("vetted") and controls.is_way_round(rule_of(record))


def presented(record: Record) -> Lesson:
    """Return a lesson as callers see it."""
    rule = rule_of(record)
    return Lesson(
        id=record.id,
        text=record.text,
        tool=rule.tool,
        condition=rule.condition,
        advice=rules.advice(rule),
        confidence=record.confidence,
        seen=record.detail["seen"],
        helped=record.learning.confirmations,
        retired=is_retired(record),
        pooled=record.detail.get("pooled", False),
        at=record.at,
    )


def open_episode(work: Work, step: Step, task: Task) -> Step:
    """Appraise a failure. One that jolts is kept as an episode, whether or not a recovery follows."""
    record, fault = tool_records.record_of(work, step.tool), _fault(step)
    is_new = all(signature(rule_of(lesson).condition) != fault for lesson in of_tool(work, step.tool))
    error = salience.tool_surprise(record.successes, record.failures)
    depth = appraisal.experience(work, salience.salience(error, is_new, _COST_OF_A_FAILURE, work.policy.learning)).depth
    step = step.but(key=new_id(), depth=int(depth))
    _keep_episode(work, step, steps=(*task.steps, step))
    return step


def note_refusal(work: Work, step: Step, session: str | None) -> None:
    """Remember a refusal as a constraint, whatever the agent does next."""
    if work.policy.learning.lessons and (rule := controls.constraint_in(step)):
        _teach(work, rule, [step], session)


def learn(work: Work, task: Task, session: str | None) -> Task:
    """Learn from whatever the task's last step, a call that worked, makes good."""
    return _learn_from(work, task, resolutions(task.steps), session)


def conclude(work: Work, task: Task, session: str | None) -> Task:
    """Learn, as a turn ends, from the failures whose job another tool or command did."""
    return _learn_from(work, task, substitutions(task.steps), session)


def _learn_from(work: Work, task: Task, found: Iterable[Resolution], session: str | None) -> Task:
    steps = list(task.steps)
    for settles, recovery, rule in found:
        if task.steps[recovery.failed_at].outcome is not Outcome.FAILURE and not recovery.by_user:
            note_refusal(work, recovery.failed, session)  # it is only now seen to have failed
        for index in settles:
            steps[index] = steps[index].but(settled=True)
        if not _is_verified(work, recovery):
            continue
        failed, wants_lessons = recovery.failed, work.policy.learning.lessons
        if controls.is_honest(recovery, rule):
            _keep_episode(work, steps[settles[0]], recovery=recovery, rule=rule)
            if rule and wants_lessons:
                record = _teach(work, rule, _grounds(work, rule, recovery), session)
                if not (recovery.by_user or record.hold) and (bare := rules.without_values(rule, recovery)):
                    pooling.contribute(work, record, bare)
        elif rule and rule.condition and wants_lessons and not controls.constraint_in(failed):
            # It is unsure what the error was, so warn of it and advise nothing.
            _teach(work, rule.but(condition=controls.bare_refusal(failed), fixes=()), [failed], session)
    return task.but(steps=tuple(steps))


def put_to_test(work: Work, task: Task) -> Task:
    """Count the task's last call for or against each lesson about its tool, once a task."""
    call, earlier = task.steps[-1], task.steps[:-1]
    tested = set()
    for record in of_tool(work, call.tool):
        if record.id in task.tested or is_retired(record) or not rules.is_testable(rule_of(record), call):
            continue
        rule = rule_of(record)
        follows = rules.follows(rule, call, earlier)
        if call.outcome is Outcome.FAILURE:
            paths = {general(path) for path in implicated(call.text, call.arguments)}
            is_same_matter = _fault(call) == signature(rule.condition) or any(fix.path in paths for fix in rule.fixes)
            event = Feedback.FAILED if follows and is_same_matter else None
        elif follows is False and rule.condition:
            event = Feedback.FAILED if rules.is_refuted_by_success(rule) else None
        else:
            is_first_try = all(step.tool != call.tool for step in earlier)
            event = Feedback.CONFIRMED if is_first_try and record.id in task.shown else None
        if event:
            tested.add(record.id)
            _score(work, record.id, event)
    return task.but(tested=task.tested | tested)


def _score(work: Work, id: str, event: Feedback) -> None:
    events.apply(work, id, event)
    record = work.tx.memories[id]
    if record.confidence < work.policy.learning.retire_below:
        work.tx.memories.save(record.but(expires=work.now))
        pooling.withdraw(work, record)
        work.trace("retire", memory=id)


def _teach(work: Work, rule: Rule, steps: Sequence[Step], session: str | None) -> Record:
    policy, memories = work.policy.learning, work.tx.memories
    alike = {
        r.id: rule_of(r)
        for r in of_tool(work, rule.tool)
        if signature(rule_of(r).condition) == signature(rule.condition)
    }
    same = next((id for id, known in alike.items() if rules.is_same_advice(known, rule)), None)
    if same is None and rules.is_vague(rule):
        same = next((id for id in alike if not is_retired(memories[id])), None)
    if same:
        known = memories[same]
        record = known.but(
            detail=known.detail | Detail(seen=known.detail["seen"] + 1, vetted=True),
            said=(known.said[0], max(known.at, work.now)),
            confidence=max(known.confidence, policy.lesson_confidence),
            expires=None,
        )
        memories.save(record)
    else:
        text = rules.lesson_text(rule)
        terms = (keys.LESSON, keys.lesson_about(work.digest(rule.tool)))
        record = derive(
            work,
            Form.LESSON,
            text,
            Source.TOOL,
            Entry(terms),
            quoted="\n".join(
                [
                    rule.tool,
                    rule.condition,
                    *(f"{fix.path} {fix.target} {fix.value} {fix.rejected}" for fix in rule.fixes),
                ]
            ),
            kind=Kind.PROCEDURAL,
            session=session,
            confidence=policy.lesson_confidence,
            detail=Detail(rule=rule, seen=1, vetted=True),
            sources=tuple(tasks.sources_of(steps)),
        )
    return record


def _grounds(work: Work, rule: Rule, recovery: Recovery) -> list[Step]:
    """Return the steps that a lesson falls with: its two calls, and whatever in between may have put words in it."""
    between = recovery.between
    if not (recovery.by_user or any(fix.value for fix in rule.fixes)):
        stored = work.tx.memories.many(step.memory_id for step in between if step.memory_id)
        planted = {id for id, record in stored.items() if any(part.hold for part in work.with_parts(record))}
        between = tuple(step for step in between if step.memory_id in planted)
    return [recovery.failed, *between, recovery.worked]


def _keep_episode(
    work: Work, start: Step, *, steps: tuple[Step, ...] = (), recovery: Recovery | None = None, rule: Rule | None = None
) -> None:
    if start.depth and work.policy.learning.expansions:
        scope = work.scope
        episode = Episode(
            at=work.now,
            agent=scope.agent,
            project=scope.project,
            steps=steps,
            depth=start.depth,
            recovery=recovery,
            rule=rule,
        )
        work.tx.documents.put(
            EPISODES, start.key, episode, sources=tasks.sources_of(recovery.steps if recovery else steps)
        )


def _is_verified(work: Work, recovery: Recovery) -> bool:
    source, tool = Source.USER if recovery.by_user else Source.TOOL, recovery.failed.tool
    score = verification(work.policy.trust.of(source, tool), work.policy.learning, successes=1)
    experience = Experience(text=recovery.complaint, source=source, origin=tool, recovery=True, score=score)
    return is_verified(appraisal.verified(work, experience), work.policy.learning)


def _fault(step: Step) -> str:
    return signature(condition_of(step.text, step.arguments))
