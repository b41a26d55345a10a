"""Put lessons and playbooks forward for a task like those they came from."""

from collections.abc import Iterator

from wdma_core.engine.learning import lessons, playbooks, pooling, toolbook
from wdma_core.engine.work import Work
from wdma_core.records import keys
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query

_RELEVANCE = 0.9
_MOST_TOOLS = 200


def proposals(work: Work, query: Query) -> Iterator[Found]:
    """Yield what has been learned about the tools that this request is likely to need."""
    policy = work.policy.learning
    with work.tx.view() as view:
        has_lessons, has_playbooks = view.count(keys.LESSON), view.count(keys.PLAYBOOK)
    shared = pooling.pooled(work) if policy.lessons else []
    if policy.lessons and (has_lessons or shared):
        for record in _lessons(work, query, shared)[: policy.lessons_shown]:
            yield Found(record, _RELEVANCE, strong=True, reserved=True)
    if policy.playbooks and has_playbooks:
        sequences = [sequence for sequence in playbooks.readable(work).values() if sequence.memory_id]
        cosines = toolbook.likeness(work, (id for sequence in sequences for id in sequence.requests), query.vector)
        scores = {
            s.memory_id or "": _scaled(query, max((cosines.get(id, 0) for id in s.requests), default=0))
            for s in sequences
        }
        offered = [r for id, r in work.visible(scores).items() if scores[id] >= policy.task_match and not r.expires]
        if offered:
            yield Found(max(offered, key=lambda record: scores[record.id]), _RELEVANCE, strong=True)


def _lessons(work: Work, query: Query, shared: list[Record]) -> list[Record]:
    policy = work.policy.learning
    requests = {each.tool: each.requests for each in work.tx.documents.scan(toolbook.TOOLS, limit=_MOST_TOOLS).values()}
    cosines = toolbook.likeness(work, (id for ids in requests.values() for id in ids), query.vector)
    pooled_tools = {lessons.rule_of(record).tool for record in shared}
    scores = {
        tool: max(_scaled(query, cosines.get(id, 0)) for id in ("", *requests.get(tool, ())))
        for tool in requests.keys() | pooled_tools
    }
    for tool in scores:
        by_name = _scaled(query, float(work.runtime.tool_vector(tool) @ query.vector)) + policy.tool_name_bonus
        scores[tool] = max(scores[tool], by_name, float(tool in query.text))
    bar = max(policy.task_match, max(scores.values(), default=0) - policy.task_margin)
    ranked = []
    for tool in (tool for tool, score in scores.items() if score >= bar):
        own = [record for record in lessons.of_tool(work, tool) if not record.expires]
        for rank, record in enumerate(
            sorted(own or [r for r in shared if lessons.rule_of(r).tool == tool], key=_record, reverse=True)
        ):
            ranked.append((scores[tool] - rank * policy.task_margin / 2, record))
    return [record for _, record in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _record(lesson: Record) -> tuple[int, float]:
    return lesson.detail["seen"], lesson.confidence


def _scaled(query: Query, cosine: float) -> float:
    return (cosine - query.baseline) / (1 - query.baseline)
