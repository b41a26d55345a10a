"""Bring the many ways of saying one thing to one form: "relocated to" and "based in" both become "live in"."""

from collections.abc import Callable
from dataclasses import replace

from wdma_core.text.claims.model import ME, Claim, Cue, Mood, Phrase, Tense
from wdma_core.text.claims.phrases import joined
from wdma_core.text.lexicon.entries import entry, keys_of

CHANGE = "change"
"""The verb of a claim that its subject went `to` one value, perhaps `from` another."""

_SAME_VERB = {"own": "have", "possess": "have", "reside": "live", "name": "call", "remain": "be", "utilize": "use"}
_LIKES = frozenset("like love enjoy adore appreciate admire fancy".split())
_DISLIKES = frozenset("hate dislike detest loathe despise".split())
_KEEN = "fan fond keen obsessed fascinated interested drawn passionate crazy hooked lover"
_WEARY = "tired sick bored fed weary"
_PRAISE = "fascinating great amazing wonderful delicious enjoyable interesting fun brilliant relaxing captivating"
_SCORN = "boring tedious awful terrible annoying dull disgusting overrated unbearable"
_MOVES = frozenset(
    "move relocate switch change migrate transfer upgrade downgrade update rename reschedule postpone delay push shift "
    "extend shorten raise increase bump lower reduce decrease cut drop rise climb grow fall jump improve scale expand "
    "set reset adjust revise convert promote demote reassign bring boost shrink port go cap up double "
    "halve slip trim".split()
)
_SWAPS = frozenset("replace swap trade exchange ditch".split())
_REACHES = frozenset("reach hit pass turn become cross achieve surpass".split())
_REDOES = {"repaint": "paint", "rewrite": "write", "rebuild": "build", "rebook": "book", "reimplement": "implement"}
_ATTRIBUTES = {("report", "to"): "manager", ("major", "in"): "major", ("call", ""): "name"}
_OFTEN_THINGS = "editor provider host server carrier driver browser tracker scheduler printer"
_EVERYDAY = 7  # in word rarity
_JOBS = "job role position career"


def paraphrased(claim: Claim) -> Claim:
    """Return the claim in its standard form."""
    for rewrite in _REWRITES:
        claim = rewrite(claim) or claim
    return claim


def _state(claim: Claim, verb: str, phrases: list[Phrase], cues: Cue = Cue.NONE) -> Claim:
    return replace(claim, verb=verb, phrases=tuple(phrases), cues=claim.cues & ~Cue.PASSIVE | cues)


def _synonym(claim: Claim) -> Claim | None:
    if claim.verb == "get" and claim.tense is Tense.PERFECT and claim.phrase(""):
        return replace(claim, verb="have", tense=Tense.PRESENT)
    if claim.verb in _REDOES:
        claim = replace(claim, verb=_REDOES[claim.verb], cues=claim.cues | Cue.CHANGED)
        if claim.is_mine and len(claim.phrases) > 1 and not claim.phrases[0].role:
            return replace(claim, subject=claim.phrases[0], phrases=claim.phrases[1:], cues=claim.cues | Cue.PASSIVE)
        return claim
    if claim.verb == "mean" and claim.is_mine and claim.tense is Tense.PAST:
        return replace(claim, subject=Phrase(text="it"), verb="be", tense=Tense.PRESENT, cues=claim.cues | Cue.CORRECTS)
    return replace(claim, verb=_SAME_VERB[claim.verb]) if claim.verb in _SAME_VERB else None


def _taste(claim: Claim) -> Claim | None:
    """Every way of liking becomes `like`, and every way of disliking its denial."""
    if not claim.phrases or (found := _liking(claim)) is None:
        return None
    likes, (thing, *rest) = found
    cues = claim.cues & ~(Cue.PASSIVE | Cue.NEGATED) | (Cue.NEGATED if likes == claim.has(Cue.NEGATED) else Cue.NONE)
    if claim.verb in ("lose", "go", "get", "grow", "fall"):
        cues |= Cue.CHANGED
    return replace(claim, verb="like", phrases=(replace(thing, role=""), *rest), cues=cues)


def _liking(claim: Claim) -> tuple[bool, list[Phrase]] | None:
    verb, phrases = claim.verb, list(claim.phrases)
    first, rest = phrases[0], phrases[1:]
    if verb in _LIKES or verb in _DISLIKES or (verb in ("stand", "bear", "stomach") and claim.has(Cue.NEGATED)):
        return verb not in _DISLIKES, phrases
    if (verb, first.role) in (("be", "into"), ("get", "into"), ("care", "for"), ("go", "off"), ("warm", "to")):
        return verb != "go", phrases
    if verb == "find" and len(first.words) > 1 and first.head in keys_of(f"{_PRAISE} {_SCORN}"):
        return first.head in keys_of(_PRAISE), [replace(first, words=first.words - {first.head}, head=""), *rest]
    if claim.has(Cue.PASSIVE) and entry(verb).key in keys_of(f"{_KEEN} {_WEARY} tire bore fascinate draw"):
        return entry(verb).key not in keys_of(f"{_WEARY} tire bore"), phrases
    if rest and verb in ("be", "get", "grow", "become") and first.head in keys_of(f"{_KEEN} {_WEARY}"):
        return first.head in keys_of(_KEEN), rest
    if rest and (verb, first.text) in (("lose", "interest"), ("lose", "taste")):
        return False, rest
    return None


def _home(claim: Claim) -> Claim | None:
    if not is_person(claim.subject):
        return None
    dwelling = claim.phrase("") if claim.verb == "rent" and claim.is_state else None
    if dwelling and dwelling.head in keys_of("flat house") and (town := claim.phrase("in")):
        return _state(claim, "live", [town])
    if claim.verb in ("base", "settle", "locate") and claim.phrase("in"):
        return _state(claim, "live", list(claim.phrases), Cue.CHANGED if claim.verb == "settle" else Cue.NONE)
    if claim.verb not in ("move", "relocate", "emigrate") or claim.phrase("") or claim.has(Cue.PASSIVE):
        return None
    target = claim.phrase("to", "into")
    if target is None or "product" in target.kinds:
        return None
    if "named place" not in target.kinds and target.names and entry(target.text).rarity <= _EVERYDAY:
        return None  # "moved to Marketing"
    is_home = target.head in keys_of("flat house studio condo home") or "named place" in target.kinds
    if not is_home and (target.determiner or target.amounts or target.names != target.words):
        return None
    return _state(claim, "live", [replace(p, role="in") if p is target else p for p in claim.phrases], Cue.CHANGED)


def _work(claim: Claim) -> Claim | None:
    if not is_person(claim.subject) or not claim.phrases:
        return None
    first = claim.phrases[0]
    employer = next((p for p in claim.phrases if p.role in ("at", "for", "by", "with") and p.names), None)
    is_job = first.head in keys_of(_JOBS) or first.text == "hired"
    begins = claim.verb in ("start", "get", "land", "take", "accept", "begin", "hire")
    cues = Cue.CHANGED if begins or "new" in first.kinds else Cue.NONE
    # People also join clubs and start at gyms.
    is_surely_work = is_job or "company" in first.kinds or claim.phrase("as") or claim.verb not in ("join", "start")
    cues |= Cue.NONE if is_surely_work else Cue.GUESSED
    if claim.verb == "join" and not first.role and first.names == first.words and not first.determiner:
        return _state(claim, "work", [replace(first, role="at"), *claim.phrases[1:]], cues | Cue.CHANGED)
    is_employed = claim.verb in ("employ", "hire") and claim.has(Cue.PASSIVE)
    if is_employed or ((begins or claim.verb == "have") and is_job) or (claim.verb == "start" and first is employer):
        kept = [p for p in claim.phrases if p.role]
        return _state(claim, "work", [replace(p, role="at") if p is employer else p for p in kept], cues)
    if claim.verb == "work" and employer and employer.role == "for":
        return _state(claim, "work", [replace(p, role="at") if p is employer else p for p in claim.phrases])
    return None


def _whole(claim: Claim) -> Claim | None:
    """Read "all of production" as "production"."""
    if len(claim.phrases) > 1 and claim.phrases[0].text == "all" and claim.phrases[1].role == "of":
        return replace(claim, phrases=(replace(claim.phrases[1], role=claim.phrases[0].role), *claim.phrases[2:]))
    return None


def _passive(claim: Claim) -> Claim | None:
    """Read "got moved to Friday" as "was moved to Friday"."""
    if claim.verb == "get" and claim.phrases and claim.phrases[0].text == "rid":
        return replace(claim, verb="rid", phrases=claim.phrases[1:])
    if claim.verb == "get" and claim.phrases and claim.phrases[0].is_quality:
        if (verb := entry(claim.phrases[0].text).lemma) in _MOVES or verb in ("lay", "fire", "sack"):
            return replace(claim, verb=verb, phrases=claim.phrases[1:], cues=claim.cues | Cue.PASSIVE)
        return replace(claim, verb="be", cues=claim.cues | Cue.CHANGED)
    return None


def _change(claim: Claim) -> Claim | None:
    if claim.verb in _REACHES and claim.phrase("") and (claim.amounts or claim.verb in ("become", "reach")):
        return replace(claim, verb="be", cues=claim.cues | Cue.CHANGED)
    if claim.verb in _SWAPS:
        return _swap(claim)
    target = claim.phrase("to", "into")
    if target is None or claim.verb not in _MOVES:
        return None
    if claim.verb == "go" and not (claim.phrase("from") and not claim.is_mine) and not _is_figure(target):
        return None
    if claim.verb == "set" and claim.has(Cue.PASSIVE) and claim.tense is Tense.PRESENT:
        return replace(claim, verb="be")
    before = [p for p in claim.phrases[: claim.phrases.index(target)] if p.role not in ("from", "off", "by")]
    has_theme = bool(before) and before[0].role in ("", "up", "down") and bool(before[0].words)
    subject = replace(joined(before), role="") if has_theme else claim.subject
    rest = [p for p in claim.phrases if not (has_theme and p in before)]
    roles = {"off": "from", "into": "to"}
    return replace(
        _state(claim, CHANGE, [replace(p, role=roles.get(p.role, p.role)) for p in rest], Cue.CHANGED), subject=subject
    )


def _is_figure(phrase: Phrase) -> bool:
    return any(amount.number is not None for amount in phrase.amounts) and not phrase.names


def _swap(claim: Claim) -> Claim | None:
    """Read "replaced A with B", "A was replaced by B" and "B replaced A" as a change from A to B."""
    old, new = claim.phrase("", "in"), claim.phrase("with", "for", "by")
    if claim.has(Cue.PASSIVE):
        old = claim.subject
    elif new is None and not claim.is_mine:
        new = claim.subject
    if old is None or new is None:
        return None
    rest = [phrase for phrase in claim.phrases if phrase not in (old, new)]
    phrases = [replace(old, role="from"), replace(new, role="to"), *rest]
    return replace(_state(claim, CHANGE, phrases, Cue.CHANGED), subject=ME)


def _role_first(claim: Claim) -> Claim | None:
    """Read "Tom is my manager" as "my manager is Tom"."""
    role = claim.phrase("")
    if claim.verb != "be" or role is None or role.determiner != "my" or not claim.subject.names or role.names:
        return None
    return replace(claim, subject=role, phrases=(claim.subject, *claim.phrases[1:]))


def _attribute(claim: Claim) -> Claim | None:
    """Read "I report to Tom" as "my manager is Tom", and "my address is" as "I live in"."""
    phrases = [phrase for phrase in claim.phrases if phrase != ME]
    if not phrases:
        return None
    first = phrases[0]
    is_home = claim.subject.text in ("address", "home address") and claim.subject.determiner == "my"
    if is_home and claim.verb == "be" and "named place" in first.kinds:
        return replace(claim, subject=ME, verb="live", phrases=(replace(first, role="in"), *phrases[1:]))
    if claim.subject.text == "home" and claim.subject.determiner == "my" and (claim.verb, first.role) == ("be", "in"):
        return replace(claim, subject=ME, verb="live")
    name = _ATTRIBUTES.get((claim.verb, first.role))
    is_of_me = claim.is_mine and (
        claim.verb != "call" or (ME in claim.phrases and bool(first.names) and claim.mood is Mood.REQUEST)
    )
    if name is None or not is_of_me:
        return None
    subject = Phrase(words=keys_of(name), head=entry(name).key, text=name, determiner="my", kinds=entry(name).kinds)
    mood = Mood.ASSERTED if claim.mood is Mood.REQUEST and claim.has(Cue.NOW) else claim.mood
    return replace(claim, subject=subject, verb="be", phrases=(replace(first, role=""), *phrases[1:]), mood=mood)


def _newness(claim: Claim) -> Claim | None:
    is_new = "new" in claim.subject.kinds and claim.subject.determiner in ("my", "the", "") and claim.verb == "be"
    return replace(claim, cues=claim.cues | Cue.NOW) if is_new else None


def is_person(subject: Phrase) -> bool:
    """Tell whether a subject is the speaker, a kind of person, or a bare name that may be somebody's."""
    is_name = bool(subject.names) and subject.names == subject.words and not subject.determiner
    return ("person" in subject.kinds and subject.head not in keys_of(_OFTEN_THINGS)) or (
        is_name and "product" not in subject.kinds and subject.head.isalpha()
    )


_REWRITES: tuple[Callable[[Claim], Claim | None], ...] = (
    _synonym,
    _whole,
    _taste,
    _home,
    _work,
    _passive,
    _change,
    _role_first,
    _attribute,
    _newness,
)
