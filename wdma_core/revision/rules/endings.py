"""A state that is over, or a task that is done or called off: "I sold the bike", "I no longer mentor interns"."""

from wdma_core.revision.rules.likeness import all_words, is_particular, narrows, same_subject
from wdma_core.revision.rules.model import Relation, Said, Verdict
from wdma_core.text.claims.model import SPEAKER, Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import is_person
from wdma_core.text.lexicon.entries import entry, keys_of

_HOLDING = "have drive ride use keep shoot play"
_HABITS = f"{_HOLDING} be do eat drink take study learn run host rely depend work deploy track follow attend subscribe"
_ARRANGED = "have be subscribe plan book schedule order go attend pay get start"
# What is done to a thing, and the states of it that are then over.
_ENDS = {
    action: frozenset(states.split())
    for actions, states in {
        "sell,give away,donate,throw away,throw out,rid,return,scrap,rehome": _HOLDING,
        "quit,give up,cut out,drop,ditch,abandon,stop,discontinue,be off,come off,move off,move away": _HABITS,
        "leave,resign,resign from,retire from,fire from,lay off": "work play be sing volunteer",
        "cancel,call off,unsubscribe from,end,terminate,lift": _ARRANGED,
        "finish,complete,wrap up": "read work take watch write build study",
        "graduate from": "be study attend go",
        "pay off,repay": "have owe",
        "shut down,remove,delete,uninstall,decommission,retire,deprecate": "have use run host depend support maintain",
        "close": "have run host",
        "recover from,outgrow": "have suffer be",
        "break up,break with,split with,divorce": "date marry engage",
        "move out": "live",
    }.items()
    for action in actions.split(",")
}
_OVER = {"gone": "recover from", "over": "end", "off": "call off", "done": "finish", "finished": "finish"}
_CLOSES_A_TASK = frozenset(("finish", "complete", "do", "cancel", "call off", "wrap up", "handle", "sort", "drop"))
_TOO_GENERAL = frozenset(("be", "have", "use", "take"))
_DELIVERS = frozenset(("send", "give", "deliver", "hand", "return", "repay", "email"))
_MENDS = frozenset(("fix", "repair", "resolve", "solve", "mend"))
_FAULTS = "broken break flaky down fail failing leak leaking bug error crash slow stuck faulty issue problem"
_DONE_BY = {"buy": "get order purchase pick", "call": "phone ring", "send": "email mail post", "book": "reserve"} | {
    "submit": "file send",
    "finish": "complete",
    "fix": "repair resolve",
    "pay": "settle",
}
_ENDING_VERBS = (
    _MENDS
    | _DELIVERS
    | {action.split()[0] for action in _ENDS} - {"be"}
    | {"die", "pass", "lose", "put", "hang", "get"}
)


def ending(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim puts an end to what the earlier one said."""
    before, after = old.claim, new.claim
    if before.denies or after.mood not in (Mood.ASSERTED, Mood.TASK, Mood.REQUEST):
        return None
    if after.mood is not Mood.ASSERTED:
        is_ended = before.mood is Mood.TASK and _is_waived(before, after)
    elif after.denies or after.tense is Tense.FUTURE or after.has(Cue.ONGOING):
        is_ended = False
    elif before.verb in ("promise", "owe") and before.mood is Mood.ASSERTED and after.verb in _DELIVERS:
        is_ended = (
            before.is_mine and after.is_mine and after.tense is not Tense.PRESENT and _is_same_task(before, after.words)
        )
    elif before.mood is Mood.TASK or (before.tense is Tense.FUTURE and before.is_mine):
        is_ended = _is_done(before, after)
    else:
        is_ended = (before.is_state or before.verb in ("plan", "book", "schedule")) and _is_over(before, after)
    return Verdict(Relation.ENDING) if is_ended else None


def may_end(verb: str) -> bool:
    """Tell whether something done with this verb can end or move a state that another verb told of."""
    return verb in _ENDING_VERBS


def _action(claim: Claim) -> tuple[str, Phrase | None]:
    """What is done, with its particle, and to what."""
    first = claim.phrases[0] if claim.phrases else None
    verb = next((f"{claim.verb} {p}" for p in claim.particles if f"{claim.verb} {p}" in _ENDS), claim.verb)
    if claim.verb in ("be", "go", "do", "finish") and not claim.is_mine and not claim.phrase("", "to", "by"):
        state = next(iter(claim.particles), "gone" if claim.verb == "go" else "done" if claim.verb != "be" else "")
        return _OVER.get(state, ""), claim.subject
    if claim.has(Cue.PASSIVE) and not is_person(claim.subject):
        return verb, claim.subject
    if first and first.role and f"{claim.verb} {first.role}" in _ENDS:
        return f"{claim.verb} {first.role}", first
    return verb, first if first and (not first.role or verb != claim.verb or verb in ("rid", "resign")) else None


def _covers(thing: Phrase, before: Claim) -> bool:
    """Whether the thing that is ended is the one that the earlier claim is about."""
    if not thing.words or thing.determiner in ("a", "another") or thing.head == SPEAKER:
        return False
    if thing.head in keys_of("alcohol meat dairy seafood") and len(thing.words) == 1:
        return any(thing.text in phrase.kinds for phrase in before.phrases)
    if not thing.words <= all_words(before):
        return False
    return thing.words == {entry(before.verb).key} or any(
        phrase.head in thing.words or (thing.names and thing.names <= phrase.words) or thing.head in phrase.words
        for phrase in (before.subject, *before.phrases[:2])
    )


def _same_person(before: Claim, after: Claim) -> bool:
    others = [claim.subject for claim in (before, after) if is_person(claim.subject) and not claim.is_mine]
    return not others or same_subject(before.subject, after.subject)


def _is_over(before: Claim, after: Claim) -> bool:
    if after.verb == "die" or (after.verb == "pass" and "away" in after.particles):
        is_theirs = is_particular(after.subject) and not after.is_mine and after.subject.words <= before.words
        return is_theirs and before.verb in ("have", "live") and before.tense is Tense.PRESENT
    action, thing = _action(after)
    is_event = after.tense is not Tense.PRESENT or thing is after.subject or action == "be off"
    if action in _MENDS:
        return is_event and thing is not None and bool(all_words(before) & keys_of(_FAULTS)) and _covers(thing, before)
    if not is_event or not _same_person(before, after) or _is_only_an_occasion(before, after):
        return False
    if action in ("retire", "quit", "resign", "leave", "lose", "lay off", "fire") and _ends_the_job(
        before, after, thing
    ):
        return True
    if action not in _ENDS or (action == "be off" and not after.phrase("off")):
        return False
    thing = thing or after.phrase("with", "from", "of")
    states = _ENDS[action]
    is_affected = before.verb in states or (thing is not None and thing.words == {entry(before.verb).key})
    is_affected |= action == "finish" and before.verb == "be" and before.is_mine and before.phrase("on") is not None
    return thing is not None and is_affected and _covers(thing, before)


def _is_only_an_occasion(before: Claim, after: Claim) -> bool:
    """One leaves the office at five, and drops a guitar on the stairs, without ending anything."""
    has_hour = ["clock" in {amount.kind for amount in claim.amounts} for claim in (before, after)]
    place = after.phrase("on", "in", "at", "down")
    return has_hour == [False, True] or (after.verb == "drop" and place is not None and place.determiner == "the")


def _ends_the_job(before: Claim, after: Claim, thing: Phrase | None) -> bool:
    job = before.phrase("")
    is_work = (before.verb == "work" and before.phrase("at", "as")) or (
        before.verb == "be" and job and "job" in job.kinds
    )
    if not is_work or not same_subject(before.subject, after.subject):
        return False
    employer = next((phrase for phrase in after.phrases if phrase.names), None)
    if employer and not any(narrows(phrase, employer) for phrase in before.phrases):
        return False
    if thing is None:
        return after.verb == "retire" or (before.verb == "work" and after.verb != "leave")
    return before.verb == "work" and thing.head in keys_of("job") and len(thing.words) == 1


def _is_same_task(task: Claim, things: frozenset[str]) -> bool:
    objects = [phrase for phrase in task.phrases if phrase.words and not phrase.role] or list(task.phrases[:1])
    return bool(objects) and all(phrase.words <= things for phrase in objects)


def _is_done(task: Claim, after: Claim) -> bool:
    action, thing = _action(after)
    if not task.phrases or any(when.startswith("last") or when.endswith("ago") for when in after.when - {"last night"}):
        return False
    is_closed = thing is after.subject or (
        after.tense is not Tense.PRESENT and same_subject(task.subject, after.subject)
    )
    if not is_closed or not _same_person(task, after):
        return False
    wanted, done = (
        task.words - task.subject.words,
        after.words - (after.subject.words if thing is not after.subject else set()),
    )
    if (wanted - done) & _names(task) and (done - wanted) & _names(after):
        return False
    if action in _CLOSES_A_TASK and thing is not None and _covers(thing, task):
        return True
    is_same_deed = after.verb == task.verb or after.verb in _DONE_BY.get(task.verb, "").split()
    return is_same_deed and (after.verb not in _TOO_GENERAL or bool(task.particles)) and _is_same_task(task, done)


def _names(claim: Claim) -> frozenset[str]:
    return frozenset().union(*(phrase.names for phrase in claim.phrases))


def _is_waived(task: Claim, after: Claim) -> bool:
    if after.mood is Mood.REQUEST:
        thing = after.phrase("", "about")
        is_dropped = after.verb in ("cancel", "forget", "drop", "scrap", "skip") and not after.denies
        return is_dropped and thing is not None and _covers(thing, task)
    return after.denies and after.verb == task.verb and _is_same_task(task, after.words)
