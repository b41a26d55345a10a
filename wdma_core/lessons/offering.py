"""Put lessons and playbooks forward for a task like those they came from."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from cachetools import LRUCache

from wdma_core.feedback import tasks
from wdma_core.feedback.tasks import Step
from wdma_core.kernel.work import Work
from wdma_core.lessons import controls, courses, learning, playbooks, pooling, tool_records
from wdma_core.lessons.conditions import condition_of, signature
from wdma_core.process import deferring
from wdma_core.records import keys
from wdma_core.records.base import Vectors
from wdma_core.records.lessons import Remedy
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import name_words

_RELEVANCE = 0.9
_COMING = 0.2
_MOST_TOOLS = 200
_MOST_NAMES_CACHED = 2048


class _NameVectors:
    def __init__(self) -> None:
        self.known: LRUCache[str, Vectors] = LRUCache(_MOST_NAMES_CACHED)
        self.lock = threading.Lock()


def proposals(work: Work, query: Query, tools: Collection[str] | None) -> Iterator[Found]:
    """Yield what has been learned about the tools that this request is likely to need, among `tools` if known."""
    policy = work.policy.learning
    view = work.tx.view()
    has_lessons, has_playbooks = view.count(keys.LESSON), view.count(keys.PLAYBOOK)
    shared = pooling.pooled(work) if policy.lessons else []
    if policy.lessons and (has_lessons or shared):
        for record in _lessons(work, query, shared, tools)[: policy.lessons_shown]:
            yield Found(record, _RELEVANCE, strong=True, reserved=True)
    if policy.playbooks and has_playbooks and (playbook := _playbook(work, query, tools)):
        yield Found(playbook, _RELEVANCE, strong=True)


def between_calls(work: Work, tools: Collection[str] | None) -> list[Found]:
    """Return the lessons about an error that the session's agent has just met, and about its likely next tools."""
    policy = work.policy.learning
    view = work.tx.view()
    has_lessons = view.count(keys.LESSON)
    shared = pooling.pooled(work) if policy.lessons else []
    task = tasks.running(work) if policy.lessons and (has_lessons or shared) else None
    if not task or not task.steps[-1].tool:
        return []
    turn = tasks.this_turn(task.steps)
    found = [
        record
        for step in turn
        if step.batch == turn[-1].batch and step.tool and (step.outcome is not Outcome.SUCCESS or step.is_doubtful)
        for record in _about(work, step.tool, shared)
        if _foresaw(record, step)
    ]
    chances = courses.following(work, task, turn[-1].tool)
    for tool in sorted(chances.keys() - {step.tool for step in turn}, key=lambda each: (-chances[each], each)):
        if chances[tool] >= _COMING and (tools is None or tool in tools):
            found += _about(work, tool, shared)
    news = {record.id: record for record in found}
    return [Found(record, _RELEVANCE, strong=True, reserved=True) for record in news.values()][: policy.lessons_shown]


def _foresaw(lesson: Record, step: Step) -> bool:
    """Tell whether a lesson is about a step's error, and is not the constraint that this very step has taught."""
    rule = learning.rule_of(lesson)
    is_its_own = lesson.detail["seen"] == 1 and any(fix.remedy is Remedy.RESPECT for fix in rule.fixes)
    met = condition_of(step.text, step.arguments), controls.bare_refusal(step)
    return not is_its_own and signature(rule.condition) in map(signature, met)


def _matches(
    work: Work, query: Query, task: tasks.Task | None, requests: Mapping[str, Sequence[str]], *, are_tools: bool
) -> dict[str, float]:
    """Score the running task against each kind's earlier requests. A tool is often called turns after the request."""
    running = tasks.requests(task.steps) if task else []
    vectors = tool_records.request_vectors(work, (id for ids in (running, *requests.values()) for id in ids))
    asked = [vectors.pop(id) for id in running if id in vectors]
    asked += [] if tasks.is_assent(query.text) else [query.vector]
    scores = {}
    for kind, ids in requests.items():
        name = _name_vector(work, kind) if are_tools else None
        cosine = tasks.likeness(asked, [vectors[id] for id in ids if id in vectors], name)
        scores[kind] = (cosine - query.baseline) / query.span
    return scores


def _lessons(work: Work, query: Query, shared: list[Record], tools: Collection[str] | None) -> list[Record]:
    policy = work.policy.learning
    requests = dict.fromkeys((learning.rule_of(record).tool for record in shared), tuple[str, ...]())
    requests |= {
        each.tool: each.requests for each in work.tx.documents.scan(tool_records.TOOLS, limit=_MOST_TOOLS).values()
    }
    requests = {tool: ids for tool, ids in requests.items() if tools is None or tool in tools}
    named = requests.keys() & query.text.split()
    task = tasks.followed_up(work, query.text)
    scores = _matches(work, query, task, requests, are_tools=True) | dict.fromkeys(named, 1.0)
    bar = max(policy.task_match, min(policy.sure_task_match, max(scores.values(), default=0) - policy.task_margin))
    lessons = {
        tool: known
        for tool, score in scores.items()
        if score >= policy.task_match and (known := _about(work, tool, shared))
    }
    chances = courses.coming(work, task, (query.alone or query).vector) if lessons else None
    ranked = []
    for tool, known in lessons.items():
        is_likely = scores[tool] >= bar if chances is None or tool not in chances else chances[tool] >= _COMING
        if not (is_likely or tool in named):
            continue
        # Each likely tool gets its best lesson in before any gets its third.
        for rank, record in enumerate(known):
            ranked.append((scores[tool] - rank * policy.task_margin / 2, record))
    return [record for _, record in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _about(work: Work, tool: str, shared: list[Record]) -> list[Record]:
    """Return a tool's lessons, the best proven first."""
    own = [record for record in learning.of_tool(work, tool) if not learning.is_retired(record)]
    known = own or [each for each in shared if learning.rule_of(each).tool == tool and not learning.is_retired(each)]
    return sorted(known, key=lambda each: (each.detail["seen"], each.confidence), reverse=True)


def _playbook(work: Work, query: Query, tools: Collection[str] | None) -> Record | None:
    usable = {
        each.memory_id: each
        for each in playbooks.readable(work).values()
        if each.memory_id and (tools is None or set(each.tools) <= set(tools)) and playbooks.is_safe(work, each)
    }
    task = tasks.followed_up(work, query.text)
    scores = _matches(work, query, task, {id: each.requests for id, each in usable.items()}, are_tools=False)
    offered = [
        r for id, r in work.visible(scores).items() if scores[id] >= work.policy.learning.task_match and not r.expires
    ]
    if (best := max(offered, key=lambda record: scores[record.id], default=None)) is None:
        return None
    # Requests in one trade are all alike, so a playbook must fit better than any tool that it has no step for.
    known = work.tx.documents.scan(tool_records.TOOLS, limit=_MOST_TOOLS).values()
    others = {each.tool: each.requests for each in known if each.tool not in usable[best.id].tools}
    rival = max(_matches(work, query, task, others, are_tools=True).values(), default=0)
    return best if scores[best.id] >= rival else None


def _name_vector(work: Work, tool: str) -> Vectors:
    """Return the vector of the words in a tool's name."""
    cache = work.runtime.shared(_NameVectors)
    with cache.lock:
        vector = cache.known.get(tool)

    def fetch() -> Vectors:
        vector = work.runtime.embed([" ".join(name_words(tool)) or tool])[0]
        with cache.lock:
            cache.known[tool] = vector
        return vector

    nothing = np.zeros(work.runtime.identity.dimension, np.float32)
    return deferring.ask((_NameVectors, tool), fetch, nothing) if vector is None else vector
