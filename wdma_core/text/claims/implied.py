"""What a clause takes for granted. "How do I beat my record of 25:50?" asks one thing and states another."""

from collections.abc import Iterator
from dataclasses import replace

from wdma_core.text.claims.model import ME, Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import CHANGE, is_person
from wdma_core.text.claims.phrases import joined
from wdma_core.text.lexicon.entries import keys_of

_KEPT = Cue.NOW | Cue.CHANGED | Cue.CORRECTS | Cue.HEDGED | Cue.ADDS
_HOMES = "home flat house place"
_AIMS = "goal target aim dream old previous former"


def implied_by(claim: Claim) -> Iterator[Claim]:
    """Yield the states that a claim implies beside what it says."""
    yield from _figures_of_things(claim)
    if claim.mood in (Mood.ASSERTED, Mood.REQUEST) and not claim.has(Cue.NEGATED | Cue.FORMER):
        yield from _roles(claim)
    if claim.mood is Mood.ASSERTED and is_person(claim.subject):
        yield from _jobs(claim)


def _implied(claim: Claim, subject: Phrase, verb: str, *phrases: Phrase, cues: Cue = Cue.NONE) -> Claim:
    return Claim(replace(subject, role=""), verb, phrases, cues=claim.cues & _KEPT | cues | Cue.DERIVED)


def _figures_of_things(claim: Claim) -> Iterator[Claim]:
    """Find "my budget of $400" and "my 70 square metre flat" in a clause that is no state itself."""
    if claim.is_state or claim.has(Cue.FORMER):
        return
    for thing, value in zip(claim.phrases, [*claim.phrases[1:], Phrase()], strict=False):
        if thing.determiner != "my" or not thing.words or thing.words & keys_of(_AIMS):
            continue
        if value.role in ("of", ",") and value.amounts:
            yield replace(_implied(claim, thing, "be", replace(value, role="")), cues=Cue.DERIVED)
        elif thing.amounts:
            figure = Phrase(amounts=thing.amounts)
            yield replace(_implied(claim, replace(thing, amounts=()), "be", figure), cues=Cue.DERIVED | Cue.HEDGED)


def _roles(claim: Claim) -> Iterator[Claim]:
    """Find who or what fills a role in "I use Helix as my editor" and "I have a new doctor, Dr Ito"."""
    lasts = Cue.NONE if claim.tense is Tense.PRESENT else Cue.CHANGED
    for first, second in zip(claim.phrases, claim.phrases[1:], strict=False):
        if (
            claim.verb == "keep"
            and not first.role
            and first.determiner in ("my", "the")
            and second.role
            and claim.is_state
        ):
            yield _implied(claim, first, "be", second)
        is_new_home = "new" in first.kinds and first.determiner == "my" and first.head in keys_of(_HOMES)
        if is_new_home and second.role == "in" and "named place" in second.kinds and claim.is_mine:
            yield _implied(claim, ME, "live", second, cues=Cue.CHANGED)
        is_value = bool(second.names or second.amounts)
        if second.role == "as" and second.determiner in ("my", "the") and first.role in ("", "to"):
            yield _implied(claim, second, "be", replace(first, role=""), cues=lasts)
        elif "new" in first.kinds and second.role in (",", "") and is_value and claim.verb in ("have", "get", CHANGE):
            role = replace(first, determiner="my")
            yield _implied(claim, role, "be", replace(second, role=""), cues=Cue.NOW)
    if claim.verb == CHANGE and not claim.is_mine and (value := claim.phrase("to")) and not is_person(claim.subject):
        yield _implied(claim, claim.subject, "be", replace(value, role=""))
    if claim.verb == "take" and len(claim.phrases) > 1 and claim.phrases[0].role in ("over", "as"):
        old = [phrase for phrase in claim.phrases if phrase.role == "from"]
        yield _implied(
            claim, ME, CHANGE, *old, replace(claim.subject, role="to"), joined([claim.phrases[0]]), cues=Cue.CHANGED
        )


def _jobs(claim: Claim) -> Iterator[Claim]:
    """Read "I work as a nurse" as "I am a nurse", and "I am a nurse at Elm Clinic" as "I work at Elm Clinic"."""
    if not claim.is_state and not (claim.verb == "start" or claim.has(Cue.FORMER)):
        return
    kept = claim.cues & (Cue.NEGATED | Cue.ENDED | Cue.FORMER) | (Cue.CHANGED if claim.verb == "start" else Cue.NONE)
    role = {"work": "as", "start": "as", CHANGE: "to", "be": ""}.get(claim.verb)
    job = None if role is None else claim.phrase(role)
    if job is None or "job" not in job.kinds:
        return
    if claim.verb != "be":
        yield _implied(claim, claim.subject, "be", replace(job, role=""), cues=kept)
    if claim.verb != "work" and (employer := claim.phrase("at")) and employer.names:
        yield _implied(claim, claim.subject, "work", employer, cues=kept)
