"""Keyword terms: case and accents folded, words stemmed, and scripts without spaces cut into pairs."""

import re
import threading
import unicodedata

import Stemmer

from wdma_core.process.caches import short_text_cache, worded_cache

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are marks, which \w leaves out
_WORDS = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CONTRACTIONS = re.compile(r"(?<=\w)['’](?:s|m|d|ll|ve|re)\b|\b[a-z]{1,7}n['’]t\b")
_LETTERS_WITHOUT_BASE = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_LONGEST_TERM = 64

_STOP_WORDS = frozenset(
    """
    a about above after again all also am an and any are as at be because been before being below between both but by
    can could did do does doing down during each few for from further had has have having he her here hers herself him
    himself his how i if in into is it its itself just me might more most must my myself no nor not of off on once only
    or other our ours out over own please really same shall she should so some such than that the their theirs them
    themselves then there these they this those through to too under until up us very was we were what when where which
    while who whom whose why will with would you your yours yourself
    а бы был была были в во вы где да для до его ее если есть же за и из или их к как какая какие какои когда кто ли
    меня мне мои моя мы на не но о он она они от по с так то ты у что это я
    的 了 是 我 你 他 她 它 们 在 有 和 吗 呢 么 什 哪 这 那 个 不 私 何 什么 我的 我们 です ます すか 私の 私は
    """.split()
)
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """
    begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
    choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,eat ate eaten,feel felt,
    find found,fly flew flown,get got gotten,give gave given,go went gone,grow grew grown,hear heard,hold held,
    keep kept,know knew known,lose lost,make made,meet met,pay paid,ride rode ridden,run ran,say said,see saw seen,
    sell sold,send sent,sing sang sung,sleep slept,speak spoke spoken,spend spent,swim swam,take took taken,
    teach taught,tell told,think thought,wear wore worn,win won,write wrote written
    """.split(",")
    for form in forms.split()[1:]
}

_stemming = threading.local()


def fold(text: str) -> str:
    """Lower the case and drop accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS_WITHOUT_BASE)


@short_text_cache(2048)
def terms_of(text: str) -> tuple[str, ...]:
    """Return the distinct terms of a text, in order."""
    found: list[str] = []
    for run, word in _WORDS.findall(_CONTRACTIONS.sub("", fold(text))):
        if run:
            ideographs = [character for character in run if "\u3400" <= character <= "\u9fff" or len(run) == 1]
            pairs = [run[n : n + 2] for n in range(len(run) - 1)]
            found += [term for term in ideographs + pairs if term not in _STOP_WORDS]
        elif word not in _STOP_WORDS:
            found.append(_stem(word[:_LONGEST_TERM]))
    return tuple(dict.fromkeys(found))


def is_mostly_latin(text: str) -> bool:
    """Tell whether at least half of the letters are of the Latin script."""
    return text.isascii() or sum(1 if letter < "\u0250" else -1 for letter in text if letter.isalpha()) >= 0


@worded_cache(50_000)
def _stem(word: str) -> str:
    if not hasattr(_stemming, "english"):  # a Stemmer is not safe to share between threads
        _stemming.english, _stemming.russian = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)
    stemmer = _stemming.russian if "а" <= word[0] <= "я" else _stemming.english
    return str(stemmer.stemWord(_IRREGULAR.get(word, word)))
