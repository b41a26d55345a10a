"""A move from one value to another, in whatever words the first was told: "we switched to Postgres"."""

from wdma_core.revision.rules.likeness import (
    all_words,
    comparable,
    differs,
    is_particular,
    narrows,
    same_kind,
    same_subject,
)
from wdma_core.revision.rules.model import Said, Verdict, changed
from wdma_core.text.claims.model import Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.paraphrases import CHANGE, is_person

_UNAFFECTED = frozenset(("like", "know", "speak", "learn", "support", "visit", "look", "think", "get", "try", "want"))
_PURPOSES = ("for", "as")


def switch(old: Said, new: Said) -> Verdict | None:
    """Find that the later claim leaves behind a value that the earlier one gave."""
    before, after = old.claim, new.claim
    holds = before.is_state or (before.mood is Mood.REQUEST and after.mood is Mood.REQUEST)
    if before.denies or after.denies or after.mood not in (Mood.ASSERTED, Mood.REQUEST):
        return None
    if (left := after.phrase("not") or (after.phrase("from") if after.has(Cue.CHANGED) else None)) and left.words:
        if (holds or left.role == "not") and before.mood is not Mood.UNREAL and _names_old_value(before, after, left):
            return changed(after, is_sure=not _is_ahead(after))
        return None
    target = after.phrase("to") if after.verb == CHANGE else None
    if (
        after.verb == "use"
        and after.has(Cue.NOW)
        and before.verb == "be"
        and "product" in (after.phrase("") or Phrase()).kinds
    ):
        target = after.phrase("")
    if not holds or target is None or not target.words or target.words <= before.words or before.verb in _UNAFFECTED:
        return None
    if after.has(Cue.ADDS | Cue.PASSING) or _other_purpose(before, after):
        return None
    return _to_new_value(before, after, target)


def _is_ahead(claim: Claim) -> bool:
    is_under_way = claim.verb == CHANGE and claim.has(Cue.ONGOING)
    return is_under_way or (claim.tense is Tense.FUTURE and claim.verb in (CHANGE, "live", "work"))


def _other_purpose(before: Claim, after: Claim) -> bool:
    first, second = before.phrase(*_PURPOSES), after.phrase(*_PURPOSES)
    if first is None or not first.words:
        return False
    second = second or (None if after.is_mine else after.subject)
    return (
        second is not None and bool(second.words) and not first.words & after.words and not second.words & before.words
    )


def _names_old_value(before: Claim, after: Claim, left: Phrase) -> bool:
    if _other_purpose(before, after) or (before.verb in _UNAFFECTED and after.verb not in (before.verb, "prefer")):
        return False
    value = next(
        (p for p in before.phrases if p.role not in ("from", "not") and (narrows(p, left) or narrows(left, p))), None
    )
    if value is None:
        post = before.words - before.subject.words
        return left.words == before.subject.words and bool(left.names) and bool(post) and post <= after.words
    target = after.phrase("to", "")
    if target and target.words and target.words <= before.words and after.verb == CHANGE:
        return False
    if same_subject(before.subject, after.subject) or before.subject.words & after.subject.words:
        return True
    return not any(is_person(claim.subject) and not claim.is_mine for claim in (before, after)) and (
        before.is_mine or after.is_mine
    )


def _to_new_value(before: Claim, after: Claim, target: Phrase) -> Verdict | None:
    """The old value is not named, so the earlier claim must be about the same thing and hold a value of that sort."""
    purpose = after.phrase(*_PURPOSES)
    theme = purpose if after.is_mine and purpose and purpose.words else after.subject
    values = [p for p in before.phrases if p.words and differs(p, target) and not p.words & theme.words]
    alike = [value for value in values if same_kind(value, target)]
    is_sure = not _is_ahead(after)
    # "My plan is Basic" and "I upgraded to the Pro plan"; "my doctor is Dr Ito" and "I switched to Dr Mensah".
    is_my_role = after.is_mine and before.verb == "be" and before.subject.determiner == "my" and bool(target.names)
    if is_my_role and any(p.names and (target.head == before.subject.head or p.names & target.names) for p in values):
        return changed(after, is_sure=is_sure)
    if is_person(theme):
        is_theirs = same_subject(before.subject, theme) or (after.is_mine and not is_person(before.subject))
        if is_theirs and any("named place" not in value.kinds for value in alike):
            is_narrower = before.phrase(*_PURPOSES) is not None or not same_subject(before.subject, theme)
            return changed(after, is_sure=is_sure and not is_narrower)
        return None
    if not is_particular(theme) or (is_person(before.subject) and not before.is_mine):
        return None
    if not (theme.words <= all_words(before) or (narrows(theme, before.subject) and not before.is_mine)):
        return None
    if alike:
        return changed(after, is_sure=is_sure)
    rivals = [value for value in values if comparable(value, target) and (value.names or value.role)]
    return changed(after, is_sure=is_sure and bool(target.names)) if rivals else None
