"""Know a transcript's message again, so that feeding it twice changes nothing and restores nothing."""

from wdma_core.kernel import drafts
from wdma_core.kernel.work import Work, new_id
from wdma_core.records.enums import Source
from wdma_core.records.memory import Draft
from wdma_core.records.reasons import Reason

Written = tuple[str | None, Reason]
"""The memory that holds a text, if any, and what became of the text."""


def known_unread(work: Work, given: Draft, previous: str, *, is_followed_by_known: bool = False) -> Written | None:
    """Return the outcome for a message that is surely known, without the cost of reading it.

    A position in a batch is no sure sign: the same "yes" may stand there again, after another question.
    """
    if given.message is None:
        return None
    if given.replayed:
        return _outcome(work, _in_context(given, previous))
    earlier = _outcome(work, given.message)
    if earlier is None or not _is_by_position(given) or earlier[1] is Reason.FORGOTTEN or is_followed_by_known:
        return earlier
    return _outcome(work, _in_context(given, previous))


def taken_in(work: Work, given: Draft, heard: Draft | Reason) -> Written | None:
    """Return the outcome for a message that was fed before. Forgetting counts for all of a user's agents."""
    if given.message is None:
        return None
    if not given.replayed:
        return _outcome(work, _identity(given, heard))
    own, *barer = dict.fromkeys([*drafts.wordings_of(heard if isinstance(heard, Draft) else given), _bare(given)])
    gone = (each for identity in barer if (each := _outcome(work, identity)) and each[1] is Reason.FORGOTTEN)
    return _outcome(work, own) or next(gone, None)


def note(work: Work, given: Draft, heard: Draft | Reason, previous: str, id: str | None) -> None:
    """Keep all that a message may be known by."""
    if given.message is None:
        return
    own = [] if given.replayed else [given.message, _identity(given, heard)]
    own.append(_in_context(given, previous))
    own += [_in_scope(work, identity) for identity in own if work.scope.agent]
    wording = drafts.wordings_of(heard)[:1] if isinstance(heard, Draft) else []
    work.tx.messages.add([*own, *wording], id)


def taken_in_at(work: Work, outcome: Written | None) -> int | None:
    """Return the revision at which a known message was last said. One that was forgotten is older than any deletion."""
    if outcome and outcome[0]:
        return work.tx.memories[outcome[0]].arrival
    return 0 if outcome and outcome[1] is Reason.FORGOTTEN else None


def keep_out(work: Work, given: Draft) -> None:
    """Have a message that a deletion overtook count as forgotten when a chat's history brings it again."""
    if given.message:
        work.tx.messages.add(drafts.wordings_of(given), new_id())


def _outcome(work: Work, identity: object) -> Written | None:
    own = work.tx.messages.seen(_in_scope(work, identity)) if work.scope.agent else None
    if not (seen := own or work.tx.messages.seen(identity)):
        return None
    if seen.memory_id is None:
        return None, Reason.REPLAYED
    if (record := work.tx.memories.get(seen.memory_id)) is None:
        return None, Reason.FORGOTTEN
    return (record.id, Reason.REPLAYED) if work.can_read(record) else None


def _is_by_position(given: Draft) -> bool:
    return given.source is Source.USER and given.message is not None and isinstance(given.message[1], int)


def _identity(given: Draft, heard: Draft | Reason) -> object:
    reply = heard.reply if isinstance(heard, Draft) and _is_by_position(given) else None
    return (given.message, reply.question) if reply else given.message


def _bare(given: Draft) -> tuple[str | None, ...]:
    return drafts.wordings_of(given)[-1]


def _in_context(given: Draft, previous: str) -> tuple[str | None, ...]:
    return (*_bare(given), "after", previous, given.speaker) if given.source is Source.USER else _bare(given)


def _in_scope(work: Work, identity: object) -> tuple[object, ...]:
    """Tie an identity to this agent. Two agents told the same each keep it, as neither can read the other's."""
    return work.scope.agent, work.scope.project, identity
