"""Look a word up: the parts of speech it can be, and what kind of thing it names."""

import gzip
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from wdma_core.process.caches import worded_cache

_RAREST = 9
_NOUN_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))
_VERB_ENDINGS = (*_NOUN_ENDINGS, ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""))
_VERB_PREFIXES = ("re", "un", "pre", "de", "pre-", "re-")
_SAME_IN_THE_PAST = frozenset("set put cut hit let quit shut split reset read cost beat hurt upset".split())


# WordNet dates from 2006.
_NEWER = {
    "job": "designer programmer barista recruiter marketer freelancer therapist physiotherapist intern founder ceo cto "
    "cfo director consultant researcher pilot chef architect accountant vet dev manager",
    "relative": "mum partner boyfriend girlfriend fiance fiancee gran grandad",
    "sport": "yoga pilates",
    "drink": "matcha espresso latte decaf",
    "database": "mysql postgres postgresql sqlite mariadb mongodb mongo oracle dynamodb cassandra cockroachdb",
    "editor": "vim neovim emacs helix vscode intellij pycharm zed",
    "vehicle": "toyota honda ford tesla bmw audi volkswagen vw kia hyundai nissan mazda subaru volvo mercedes renault "
    "peugeot fiat skoda chevrolet",
}


class Entry(NamedTuple):
    """What is known about one written word. A weight of 0 means that it is never that part of speech."""

    known: bool
    noun: int
    adjective: int
    verb: int
    form: str
    """As a verb: `base`, `s`, `ing`, `past`, or `either` (base or past)."""
    rarity: int
    """From 1, for the commonest words, to `_RAREST`."""
    kinds: frozenset[str]


class _Row(NamedTuple):
    weights: tuple[int, ...] = (0, 0, 0, 0)
    rarity: int = _RAREST
    kinds: str = ""


@cache
def _tables() -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = {"w": {}, "n": {}, "v": {}}
    for line in gzip.decompress((files(__package__) / "english.tsv.gz").read_bytes()).decode().splitlines():
        table, word, rest = line.split("\t", 2)
        tables[table][word] = rest
    return tables


def _row(word: str) -> _Row:
    if word not in _tables()["w"]:
        return _Row()
    *weights, rarity, kinds = _tables()["w"][word].split("\t")
    return _Row(tuple(map(int, weights)), int(rarity), kinds)


def _lemma(word: str, table: str, endings: tuple[tuple[str, str], ...]) -> tuple[str, int]:
    """The likeliest dictionary form of a word as a noun (table `n`) or a verb (`v`), and its weight."""
    options = [word, _tables()[table].get(word, word)]
    options += [word.removesuffix(ending) + rest for ending, rest in endings if word.endswith(ending)]
    weighed = [(option, _row(option).weights["nv".index(table)]) for option in options]
    if table == "v" and word.endswith(("ed", "ing")) and weighed[1][0] == word:
        # "hoping" is "hope" and "hopping" is "hop", so a form that the list does not double prefers the silent e.
        return next((option for option in weighed if option[1]), (word, 0))
    return max(weighed, key=lambda option: option[1])


def _verb(word: str) -> tuple[str, int]:
    lemma, weight = _lemma(word, "v", _VERB_ENDINGS)
    if weight or word in _tables()["w"]:
        return lemma, weight
    for prefix in _VERB_PREFIXES:
        if word.startswith(prefix) and (root := _lemma(word.removeprefix(prefix), "v", _VERB_ENDINGS))[1]:
            return prefix + root[0], 1
    return (word.removesuffix("ed").removesuffix("ing"), 1) if word.endswith(("ed", "ing")) else (word, 0)


def _form(word: str, lemma: str) -> str:
    if word == lemma:
        return "either" if word in _SAME_IN_THE_PAST else "base"
    return "ing" if word.endswith("ing") else "s" if word.endswith("s") else "past"


@worded_cache(30_000)
def entry(word: str) -> Entry:
    """Look up a word in lower case. An unknown one is taken for a rare noun."""
    noun, noun_weight = _lemma(word, "n", _NOUN_ENDINGS)
    lemma, verb_weight = _verb(word)
    base = noun if noun_weight else lemma if verb_weight else word
    row = _row(base)
    known = any(row.weights)
    return Entry(
        known=known,
        noun=noun_weight if known else 1,
        adjective=_row(word).weights[2],
        verb=verb_weight,
        form=_form(word, lemma),
        rarity=row.rarity,
        kinds=frozenset(filter(None, row.kinds.split(",")))
        | {kind for kind, words in _NEWER.items() if base in words.split()},
    )
