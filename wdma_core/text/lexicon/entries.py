"""Look a word up: its dictionary form, the parts of speech it can be, and what kind of thing it names."""

import gzip
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from wdma_core.text.lexicon.additions import EXTRA_KINDS, SYNONYMS
from wdma_core.text.terms import terms_of

RAREST = 9
_NOUN_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))
_VERB_ENDINGS = (*_NOUN_ENDINGS, ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""))
_VERB_PREFIXES = ("re", "un", "pre", "de", "pre-", "re-")
_SAME_IN_THE_PAST = frozenset("set put cut hit let quit shut split reset read cost beat hurt upset".split())


class Entry(NamedTuple):
    """What is known about one written word. A weight of 0 means that it is never that part of speech."""

    key: str
    """The same for all forms of a word and for its close synonyms."""
    known: bool
    noun: int
    adjective: int
    adverb: int
    verb: int
    lemma: str
    """The dictionary form of the verb, if it can be one."""
    form: str
    """As a verb: `base`, `s`, `ing`, `past`, or `either` (base or past)."""
    plural: bool
    rarity: int
    """From 1, for the commonest words, to `RAREST`."""
    kinds: frozenset[str]
    opposites: frozenset[str]


class Place(NamedTuple):
    """A named place."""

    is_region: bool
    within: frozenset[str]
    """Its other names, and those of the places it lies in."""


class _Row(NamedTuple):
    weights: tuple[int, ...] = (0, 0, 0, 0)
    rarity: int = RAREST
    kinds: str = ""
    opposites: str = ""
    synonym: str = ""


@cache
def _tables() -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = {"w": {}, "n": {}, "v": {}, "p": {}}
    for line in gzip.decompress((files(__package__) / "english.tsv.gz").read_bytes()).decode().splitlines():
        table, word, rest = line.split("\t", 2)
        tables[table][word] = rest
    return tables


def _row(word: str) -> _Row:
    if word not in _tables()["w"]:
        return _Row()
    *weights, rarity, kinds, opposites, synonym = _tables()["w"][word].split("\t")
    return _Row(tuple(map(int, weights)), int(rarity), kinds, opposites, synonym)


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


def stem(word: str) -> str:
    """Return the key of a word or name that has no synonyms. An id such as `db-01` is kept whole."""
    terms = terms_of(word) if word.isalpha() else ()
    return terms[0] if len(terms) == 1 else word


@lru_cache(maxsize=30_000)
def entry(word: str) -> Entry:
    """Look up a word in lower case. An unknown one is taken for a rare noun."""
    noun, noun_weight = _lemma(word, "n", _NOUN_ENDINGS)
    lemma, verb_weight = _verb(word)
    own = _row(word)
    _, _, adjective, adverb = own.weights
    base = noun if noun_weight else lemma if verb_weight else word
    row = _row(base)
    known = any(row.weights)
    return Entry(
        key=stem(SYNONYMS.get(base) or SYNONYMS.get(row.synonym, row.synonym) or base),
        known=known,
        noun=noun_weight if known else 1,
        adjective=adjective,
        adverb=adverb,
        verb=verb_weight,
        lemma=lemma,
        form=_form(word, lemma),
        plural=noun != word or (not known and word.endswith("s")),
        rarity=row.rarity,
        kinds=frozenset(filter(None, row.kinds.split(","))) | EXTRA_KINDS.get(base, frozenset()),
        opposites=frozenset(filter(None, f"{own.opposites},{_row(lemma).opposites}".split(","))),
    )


@cache
def keys_of(words: str) -> frozenset[str]:
    """Return the keys of a fixed list of words, to compare with those of a claim."""
    return frozenset(entry(word).key for word in words.split())


def place(name: str) -> Place | None:
    """Look up the name of a country, region or larger town, in lower case."""
    if name not in _tables()["p"]:
        return None
    is_region, within = _tables()["p"][name].split("\t")
    return Place(is_region == "1", frozenset(within.split(",")))
