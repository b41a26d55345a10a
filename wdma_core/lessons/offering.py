"""Put lessons and playbooks forward for a task like those they came from."""

import threading
from collections.abc import Iterator, Mapping, Sequence

from cachetools import LRUCache

from wdma_core.feedback import tasks
from wdma_core.kernel.work import Work
from wdma_core.lessons import learning, playbooks, pooling, tool_records
from wdma_core.records import keys
from wdma_core.records.base import Vectors
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.text.arguments import name_words

_RELEVANCE = 0.9
_MOST_TOOLS = 200
_MOST_NAMES_CACHED = 2048


class _NameVectors:
    def __init__(self) -> None:
        self.known: LRUCache[str, Vectors] = LRUCache(_MOST_NAMES_CACHED)
        self.lock = threading.Lock()


def proposals(work: Work, query: Query) -> Iterator[Found]:
    """Yield what has been learned about the tools that this request is likely to need."""
    policy = work.policy.learning
    with work.tx.view() as view:
        has_lessons, has_playbooks = view.count(keys.LESSON), view.count(keys.PLAYBOOK)
    shared = pooling.pooled(work) if policy.lessons else []
    if policy.lessons and (has_lessons or shared):
        for record in _lessons(work, query, shared)[: policy.lessons_shown]:
            yield Found(record, _RELEVANCE, strong=True, reserved=True)
    if policy.playbooks and has_playbooks and (playbook := _playbook(work, query)):
        yield Found(playbook, _RELEVANCE, strong=True)


def _matches(work: Work, query: Query, requests: Mapping[str, Sequence[str]], *, are_tools: bool) -> dict[str, float]:
    """Score the running task against each kind's earlier requests. A tool is often called turns after the request."""
    running = tasks.earlier_requests(work, query.text)
    vectors = tool_records.request_vectors(work, (id for ids in (running, *requests.values()) for id in ids))
    asked = [vectors.pop(id) for id in running if id in vectors]
    asked += [] if tasks.is_assent(query.text) else [query.vector]
    scores = {}
    for kind, ids in requests.items():
        name = _name_vector(work, kind) if are_tools else None
        cosine = tasks.likeness(asked, [vectors[id] for id in ids if id in vectors], name)
        scores[kind] = (cosine - query.baseline) / (1 - query.baseline)
    return scores


def _lessons(work: Work, query: Query, shared: list[Record]) -> list[Record]:
    policy = work.policy.learning
    requests = dict.fromkeys((learning.rule_of(record).tool for record in shared), tuple[str, ...]())
    requests |= {
        each.tool: each.requests for each in work.tx.documents.scan(tool_records.TOOLS, limit=_MOST_TOOLS).values()
    }
    scores = _matches(work, query, requests, are_tools=True) | dict.fromkeys(requests.keys() & query.text.split(), 1.0)
    bar = max(policy.task_match, min(policy.sure_task_match, max(scores.values(), default=0) - policy.task_margin))
    ranked = []
    for tool in (tool for tool, score in scores.items() if score >= bar):
        own = [record for record in learning.of_tool(work, tool) if not record.expires]
        known = own or [record for record in shared if learning.rule_of(record).tool == tool]
        # Each likely tool gets its best lesson in before any gets its third.
        for rank, record in enumerate(
            sorted(known, key=lambda each: (each.detail["seen"], each.confidence), reverse=True)
        ):
            ranked.append((scores[tool] - rank * policy.task_margin / 2, record))
    return [record for _, record in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _playbook(work: Work, query: Query) -> Record | None:
    requests = {each.memory_id: each.requests for each in playbooks.readable(work).values() if each.memory_id}
    scores = _matches(work, query, requests, are_tools=False)
    offered = [
        r for id, r in work.visible(scores).items() if scores[id] >= work.policy.learning.task_match and not r.expires
    ]
    return max(offered, key=lambda record: scores[record.id], default=None)


def _name_vector(work: Work, tool: str) -> Vectors:
    """Return the vector of the words in a tool's name."""
    cache = work.runtime.shared(_NameVectors)
    with cache.lock:
        vector = cache.known.get(tool)
    if vector is None:
        vector = work.runtime.embed([" ".join(name_words(tool)) or tool])[0]
        with cache.lock:
            cache.known[tool] = vector
    return vector
