"""Keep how recent conversations went, turn by turn, to tell which tools are about to be called."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wdma_core.feedback.tasks import Step, Task
from wdma_core.kernel.work import Work
from wdma_core.lessons import tool_records
from wdma_core.records.base import Frozen, Vectors
from wdma_core.storage.documents import Collection

_MOST_KEPT, _FEWEST_TURNS = 100, 20
_AHEAD = 2  # turns
_OF_THE_ANSWER, _OF_THE_TOOLS = 0.3, 0.5
_SHARPNESS = 20


class Turn(Frozen):
    """A user's message, the answer before it, and the tools that it led to."""

    request: str = ""
    answer: str = ""
    tools: tuple[str, ...] = ()


class Course(Frozen):
    """The turns of a conversation that used tools."""

    turns: tuple[Turn, ...]


COURSES = Collection("courses", Course, exported=False)


def turns_of(steps: Iterable[Step]) -> list[Turn]:
    """Group steps by the user's messages."""
    turns: list[Turn] = []
    answer = ""
    for step in steps:
        if step.role == "user":
            turns.append(Turn(request=step.memory_id or "", answer=answer))
        elif step.role == "assistant":
            answer = step.memory_id or ""
        elif turns and step.tool not in turns[-1].tools:
            turns[-1] = turns[-1].but(tools=(*turns[-1].tools, step.tool))
    return turns


def note(work: Work, task: Task) -> Task:
    """Keep the course of a conversation once it has called a tool. The oldest one makes room."""
    steps, documents = (*task.earlier, *task.steps), work.tx.documents
    if not (work.policy.learning.lessons and any(step.tool for step in steps)):
        return task
    if not task.course:
        number = int(next(iter(documents.scan(COURSES, limit=1, backwards=True)), -1)) + 1
        task = task.but(course=_key(number))
        documents.delete(COURSES, _key(number - _MOST_KEPT))
    elif documents.get(COURSES, task.course) is None:  # it has made room, and nothing would delete it again
        return note(work, task.but(course=""))
    documents.put(COURSES, task.course, Course(turns=tuple(turns_of(steps))))
    return task


def coming(work: Work, task: Task | None, request: Vectors) -> Mapping[str, float] | None:
    """Return each tool's chance of a call in the turn that a request begins or the next, by the likest earlier turns.

    None means that too little is known of conversations of several turns.
    """
    courses = _others(work, task)
    if sum(len(turns) for turns in courses if len(turns) > _AHEAD) < _FEWEST_TURNS:
        return None
    own = turns_of([*((*task.earlier, *task.steps) if task else ()), Step(role="user", text="", memory_id="?")])
    ahead = [
        {tool for turn in turns[number : number + _AHEAD] for tool in turn.tools}
        for turns in courses
        for number in range(len(turns))
    ]
    return _voted(list(zip(_likeness(work, own, courses, {"?": request}), ahead, strict=True)))


def following(work: Work, task: Task, tool: str) -> Mapping[str, float]:
    """Return each tool's chance of a call later in this turn, by the likest earlier turns that called `tool`."""
    courses = [turns for turns in _others(work, task) if any(tool in turn.tools for turn in turns)]
    if not (courses and (own := turns_of((*task.earlier, *task.steps)))):
        return {}
    earlier = zip(_likeness(work, own, courses, {}), (turn.tools for turns in courses for turn in turns), strict=True)
    return _voted([(likeness, set(tools[tools.index(tool) + 1 :])) for likeness, tools in earlier if tool in tools])


def _key(number: int) -> str:
    return f"{number:010}"


def _others(work: Work, task: Task | None) -> list[tuple[Turn, ...]]:
    return [each.turns for key, each in work.tx.documents.scan(COURSES).items() if not task or key != task.course]


def _likeness(
    work: Work, own: Sequence[Turn], courses: Sequence[Sequence[Turn]], known: Mapping[str, Vectors]
) -> list[float]:
    """Return how like the last of `own` each turn of the courses is."""
    ids = {id for turns in (own, *courses) for turn in turns for id in (turn.request, turn.answer)}
    vectors = {**tool_records.request_vectors(work, ids - {"", *known}), **known}
    like = next(iter(vectors.values()), np.zeros(1, np.float32))
    here, done = _places(own, vectors, like)[-1]
    return [
        float(here @ there) + _OF_THE_TOOLS * (1 + len(done & before)) / (1 + len(done | before))
        for turns in courses
        for there, before in _places(turns, vectors, like)
    ]


def _voted(votes: Sequence[tuple[float, set[str]]]) -> Mapping[str, float]:
    """Let each earlier turn vote for some tools, the likest ones most."""
    likeness = np.array([each for each, _ in votes])
    weights = np.exp(_SHARPNESS * (likeness - likeness.max()))
    chances: Counter[str] = Counter()
    for weight, (_, tools) in zip((weights / weights.sum()).tolist(), votes, strict=True):
        chances.update(dict.fromkeys(tools, weight))
    return chances


def _places(
    turns: Sequence[Turn], vectors: Mapping[str, Vectors], like: Vectors
) -> list[tuple[Vectors, frozenset[str]]]:
    """Describe each turn by all that the user has asked so far, its own two messages, and the tools called before."""
    nothing = np.zeros_like(like)
    places, so_far, done = [], nothing, frozenset[str]()
    for turn in turns:
        request, answer = (vectors.get(id, nothing) for id in (turn.request, turn.answer))
        so_far = so_far + request
        whole = so_far / max(float(np.linalg.norm(so_far)), 1e-9)
        places.append((np.concatenate([0.5**0.5 * whole, 0.5**0.5 * request, _OF_THE_ANSWER**0.5 * answer]), done))
        done = done.union(turn.tools)
    return places
