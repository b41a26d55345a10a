"""The small words and fixed phrases that say how a claim stands to what was said before."""

import re

from wdma_core.text.claims.model import Cue

_PHRASES = {
    Cue.NOW: "now,right now,currently,these days,nowadays,lately,from now on,going forward,at the moment,at present,"
    "as of now,as of today,henceforth,in future,from here on,starting today,starting now",
    Cue.NOW
    | Cue.CHANGED
    | Cue.INSTEAD: "instead,instead of,rather than,in place of,i've changed my mind,i have changed my mind,"
    "i changed my mind,changed my mind,"
    "change of plan,change of plans,"
    "on second thought,on second thoughts",
    Cue.CORRECTS: "actually,sorry,oops,correction,typo,my mistake,my bad,no wait,scratch that,i was wrong,i misspoke,"
    "i got that wrong,i misread it,i misread,i made a mistake,that was wrong,it turns out,turns out,it turned out,"
    "after all,in fact",
    Cue.ADDS: "also,too,as well,additionally,in addition,on the side,besides,part-time,sometimes,occasionally",
    Cue.PASSING: "for now,this once,just once,temporarily,for the time being,for a change,for once,for the day,"
    "for the weekend,for the week,for the summer,on holiday,on vacation,in the mood",
    Cue.HEDGED: "i'm not sure,not sure,maybe,perhaps,probably,possibly,apparently,supposedly,reportedly,allegedly",
    Cue.STILL: "still",
    Cue.NEGATED: "not,never,hardly,barely",
    Cue.ENDED: "no longer,anymore,any more,any longer",
    Cue.FORMER: "previously,formerly,originally,initially,before that,back then,at first,in the past,as a child,"
    "as a kid",
    Cue.SO_FAR: "so far,already,in total,altogether,to date,by now,finally",
    Cue.HABIT: "usually,always,normally,typically,often,generally,regularly",
    Cue.NONE: "by the way,btw,you know,of course,at all,a bit,a little,a lot of,a lot,lots of,kind of,sort of,at least,"
    "a total of,as i said,like i said,as i mentioned,like i mentioned,as you know,to be honest,for the record,fyi,"
    "good news,bad news,quick update,so much,so many,for a while,each way,not only,more than,just over,all the time",
}
_CUES = {phrase: cue for cue, phrases in _PHRASES.items() for phrase in phrases.split(",")}
_FIRST_WORDS = frozenset(phrase.split()[0] for phrase in _CUES)
_PHRASE = re.compile(
    rf"(?!in the past (?:[0-9]|\w+ (?:day|week|month|year)|day|week|month|year))"
    rf"(?:{'|'.join(sorted(_CUES, key=len, reverse=True))})(?![\w'-])",
    re.I | re.A,
)
_STRESSING = re.compile(r"(?:\b(?:I|we|he|she|they|have|has)|'ve|'m|'ll|'d) $", re.I)


def cue_phrase_at(text: str, start: int, word: str) -> tuple[str, Cue, int] | None:
    """Return the phrase that begins at `start` with `word` (in lower case), its cue and its end."""
    match = _PHRASE.match(text, start) if word in _FIRST_WORDS else None
    if match is None:
        return None
    phrase = match[0].lower()
    is_degree = phrase == "too" and re.match(r" \w", text[match.end() : match.end() + 2])
    # "I actually like it" only stresses. It corrects at the head or tail of a clause, or after "is".
    is_stress = phrase == "actually" and _STRESSING.search(text, max(0, start - 8), start) is not None
    return phrase, Cue.NONE if is_degree or is_stress else _CUES[phrase], match.end()
