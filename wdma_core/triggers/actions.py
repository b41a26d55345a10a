"""What a trigger can do. Stored text is only ever a tag, an alert or the name of a registered handler."""

from functools import partial

from wdma_core.errors import NotFoundError
from wdma_core.kernel.derived import derive
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.enums import Form, Kind
from wdma_core.records.memory import Entry, Record
from wdma_core.records.triggers import Action, Trigger, Verb
from wdma_core.retention import heat, resonance, warmth
from wdma_core.revision import marking
from wdma_core.triggers import handlers, stored


def perform(work: Work, trigger: Trigger, memory_id: str | None, firing_key: str) -> str | None:
    """Do each action as the trigger's author. Return why one could not be done, if so."""
    author = Work(
        work.access._replace(scope=work.scope._replace(agent=trigger.author, project=trigger.project)), work.tx
    )
    problem = None
    for number, action in enumerate(trigger.actions):
        try:
            if action.do is Verb.CALL:
                call = stored.Call(handler=action.value or "", firing_key=firing_key)
                work.tx.documents.put(stored.CALLS, f"{firing_key}:{number}", call, due=work.now)
                work.schedule_upkeep()
                work.after_commit.append(partial(handlers.call_soon, work.access))
            elif action.do is Verb.ALERT:
                sources = (memory_id,) if memory_id else ()
                derive(
                    author,
                    Form.ALERT,
                    action.value or "",
                    trigger.source,
                    Entry((keys.ALERT,)),
                    kind=Kind.EPISODIC,
                    sources=sources,
                )
            else:
                _change(author, action, author.get(action.target or memory_id))
        except NotFoundError as error:
            problem = str(error)
    return problem


def _change(work: Work, action: Action, record: Record) -> None:
    if action.do is Verb.DEPRECATE:
        marking.replace(work, record.id, None)
    elif action.do is Verb.LINK:
        other = work.get(action.value)
        resonance.link(work, record.id, [other.id])
        resonance.link(work, other.id, [record.id])
    else:
        for part in work.with_parts(record):
            state = part.retention
            if action.do is Verb.TAG:
                part = part.but(retention=state.but(tags=tuple(dict.fromkeys((*state.tags, action.value)))))
            else:
                state = state.but(pinned=True) if action.do is Verb.PIN else heat.warmed(state, 1.0, work.now)
                part = warmth.moved(work, part.but(retention=state), 1.0)
            work.tx.memories.save(part)
