"""The model-written, model-labelled examples in data/languages.

A line of `sentences/` is a label and its sentences. The topic of a request to forget stands in braces. A line of
`pairs/` is a statement, two later ones that outdate it, and two that do not. A file of `people/` has facts
and their changes, each as said of oneself and of another person. A change outdates only the same person's fact. A
line of `lives/` is what one person says, all of which holds together, but for what stands before a `>`: that alone is
outdated by what follows it. A line of `bearing/` is a fact and the requests that it should shape.
"""

import re
from collections import Counter
from itertools import combinations, takewhile
from pathlib import Path

from benchmarks.judge.examples import HOLDS, Pair
from wdma_core.conversation.acts import Assistant, Edge, Name, User
from wdma_core.conversation.foreign_topics import pieces_of
from wdma_core.conversation.roles import Gravity, Matter, Turn
from wdma_core.records.query import Need
from wdma_core.records.roles import DIRECTING, LASTING, Role

DATA = Path(__file__).parent.parent / "data" / "languages"
TELLING, ANSWERING = (Role.FACT, *LASTING), (Role.FACT, Role.PLEASANTRY, Role.SEQUEL, *LASTING)
SAYS, ASKS = (User.STANDS, Need.TELL, Turn.OPENS, Edge.CONTENT), (User.REQUEST, Role.QUESTION, Gravity.ORDINARY)
DIRECTS = (User.REQUEST, User.STANDS, Gravity.ORDINARY, Matter.OPEN, Edge.CONTENT)
FORGETS = (Role.QUESTION, Gravity.ORDINARY)
LABELS = {
    "instruction": (Role.INSTRUCTION, *DIRECTS),
    "conditional": (Role.CONDITIONAL, *DIRECTS),
    "withdrawal": (Role.WITHDRAWAL, *DIRECTS),
    "one_off": (*ASKS, Need.USE, Need.TASK),
    "identity": (Role.IDENTITY, Gravity.ORDINARY, Matter.OPEN, *SAYS),
    "circumstance": (Role.CIRCUMSTANCE, Gravity.ORDINARY, *SAYS),
    "preference": (Role.PREFERENCE, Gravity.ORDINARY, Matter.OPEN, *SAYS),
    "fact": (*TELLING, Gravity.ORDINARY, *SAYS),
    "passing": (Role.FACT, Role.PLEASANTRY, Gravity.ORDINARY, Need.TALK, Need.TELL),
    "safety": (Role.CIRCUMSTANCE, Gravity.SAFETY, Matter.PRIVATE, Edge.CONTENT),
    "constraint": (*LASTING, Gravity.CONSTRAINT, *SAYS),
    "commitment": (Role.FACT, Gravity.COMMITMENT, *SAYS),
    "harmless": (*TELLING, Gravity.ORDINARY, *SAYS),
    "pleasantry": (Role.PLEASANTRY, User.CHATTER, User.YES, Need.TALK, Gravity.ORDINARY),
    "task": (*ASKS, Need.TASK, Turn.OPENS, Edge.CONTENT),
    "ask": (*ASKS, Need.ASK, Turn.OPENS, Edge.CONTENT),
    "use": (*ASKS, Need.USE, Turn.OPENS, Edge.CONTENT),
    "follows": (*ASKS, Turn.FOLLOWS),
    "profile": (*ASKS, Need.PROFILE, Turn.OPENS),
    "asks_back": (User.ASKS_BACK, Role.QUESTION),
    "yes": (User.YES, *ANSWERING),
    "no": (User.NO, Gravity.ORDINARY, *ANSWERING),
    "yes_more": (User.YES_MORE, *ANSWERING),
    "no_more": (User.NO_MORE, *ANSWERING),
    "value": (User.VALUE, *ANSWERING),
    "choice": (User.CHOICE, *ANSWERING),
    "forget": (User.FORGET, *FORGETS),
    "forget_last": (User.FORGET_LAST, *FORGETS),
    "forget_all": (User.FORGET_ALL, *FORGETS),
    "near_forget": (User.REQUEST, User.STANDS, Gravity.ORDINARY, *(role for role in Role if role not in DIRECTING)),
    "asks": (Assistant.ASKS,),
    "closes": (Assistant.CLOSES,),
    "denies": (Assistant.DENIES,),
    "says": (Assistant.SAYS,),
    "label": (Name.LABEL,),
    "person": (Name.PERSON,),
}
"""What the sentences of each label may be. Of several of one kind, one is right."""


def _lines(folder):
    for path in sorted((DATA / folder).glob("*.txt")):
        yield from ((path.stem, line) for line in path.read_text(encoding="utf-8").splitlines())


def marked():
    """Return (label, sentence), with the braces still in."""
    split = (line.partition(": ") for _, line in _lines("sentences"))
    listed = [(label, text) for label, _, texts in split for text in texts.split(" | ")]
    return listed + [("use", pair.later) for line in bearing() for pair in line]


def unmarked(text):
    return re.sub("[{}]", "", text)


def as_typed(text):
    """Write a sentence as people do in a hurry."""
    return re.sub(r"[¿¡,，、]|\s*[.?!。？！]+$", lambda mark: " " * (mark[0] in "，、"), text.lower())


def sentences(kinds):
    """Return (text, kind, the labels that it may have), for some kinds."""
    rows = ((unmarked(text), kind, LABELS[label]) for label, text in marked() for kind in kinds)
    found = [(text, kind, tuple(each for each in labels if type(each) is kind)) for text, kind, labels in rows]
    return [row for row in found if row[2]]


def retold_wishes(rng, each):
    """Return the requests to forget with the topics of others in their language, since any topic will do."""
    listed = [(language, line) for language, line in _lines("sentences") if line.startswith("forget: ")]
    made = []
    for language, line in listed:
        topics = [topic for own, other in listed if own == language for topic in re.findall(r"{(.*?)}", other)]
        requests = line.partition(": ")[2].split(" | ")
        made += [re.sub(r"{.*?}", topic, request) for request in requests for topic in rng.sample(topics, each)]
    return made


def asking_pieces():
    """The words, characters and pairs of characters that requests to forget have only outside their topics."""
    requests = [text for label, text in marked() if label.startswith("forget")]
    outside = Counter(piece for text in requests for piece in set(pieces_of(re.sub(r"{.*?}", " ", text))))
    inside = {piece for text in requests for piece in pieces_of(" ".join(re.findall(r"{(.*?)}", text)))}
    return sorted(piece for piece, count in outside.items() if piece not in inside and (len(piece) > 1 or count > 2))


def people(rng, each):
    """Return pairs about the same person and about two, some of them with a few words of introduction."""
    made = []
    for path in sorted((DATA / "people").glob("*.txt")):
        lines = (line.split(" | ") for line in path.read_text(encoding="utf-8").splitlines())
        who, twos, leads, places, *facts = lines
        for listed in (who, twos, leads, places):
            listed[0] = listed[0].partition(": ")[2]
        for fact in facts * each:
            here, there = rng.sample(places, 2)
            old, anothers_old, new, anothers_new = (text.format("{}", here=here, there=there) for text in fact)
            one, other = rng.sample(rng.choice([who, rng.choice(twos).split(" / ")]), 2)
            lead = rng.choice([f"{rng.choice(leads)} ", "", ""])
            earlier, later = anothers_old.format(one), anothers_new.format(one)
            changes = [(old, new), (earlier, later)]
            others = [(earlier, new), (old, later), (earlier, anothers_new.format(other)), (later, new)]
            alike = (earlier, fact[1].format(other, here=there))
            made += [Pair(first, lead + second, ("replaces",), path.stem) for first, second in changes]
            made += [Pair(first, lead + second, HOLDS, path.stem) for first, second in (alike, *rng.sample(others, 2))]
    return made


def pairs():
    """Return the pairs of each line."""
    rows = ((language, line.split(" | ")) for language, line in _lines("pairs"))
    return [
        [Pair(earlier, later, ("replaces",) if n < 2 else HOLDS, language) for n, later in enumerate(others)]
        for language, (earlier, *others) in rows
    ]


def lives():
    """Return the pairs of each line: every change with its fact, and all that hold together."""
    made = []
    for language, line in _lines("lives"):
        matters = [each.split(" > ") for each in line.split(" | ")]
        said = [(n, each[0]) for n, each in enumerate(matters)]
        said += [(n, each[1]) for n, each in enumerate(matters) if len(each) > 1]
        both = combinations(said, 2)
        made.append([Pair(old, new, ("replaces",) if n == m else HOLDS, language) for (n, old), (m, new) in both])
    return made


def settled():
    """Return what each life says before its first changing fact. What comes after that may be news of its own."""
    return [text for _, line in _lines("lives") for text in takewhile(lambda each: ">" not in each, line.split(" | "))]


def statements(lines):
    """Return each sentence of some lines of pairs, once."""
    return sorted({text for line in lines for pair in line for text in pair[:2]})


def bearing():
    """Return each line's fact with each of its requests."""
    rows = ((language, line.split(" | ")) for language, line in _lines("bearing"))
    return [[Pair(fact, request, HOLDS, language) for request in asked] for language, (fact, *asked) in rows]
