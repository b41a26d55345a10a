"""Critical statements that their wording alone gives away, whatever the embedder."""

import re

from wdma_core.records.retention import Critical
from wdma_core.text.assertions import PERSONAL


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)")


_HAS = r"(?:have|has|'ve got|'s got|had|with|suffers? from|developed|got)"
_IS = r"(?:i'm|am|is|are|we're|he's|she's|been|went|as an?)"
_FEW_WORDS = r"(?: (?!no\b|not\b|never\b|about\b|on\b|for\b|to\b|of\b|in\b)[\w-]{1,20}){0,3}"
_DEGREE = r"(?: (?:an?|\w{2,12}ly|very|also|now|still|strict|type \w{1,3}|\w{1,6} (?:weeks|months|years))){0,3}"
_CONDITION = (
    r"(?:diabetes|epilepsy|asthma|c(?:o)?eliac|crohn's|copd|cancer|ha?emophilia|hypertension|dementia|osteoporosis"
    r"|arthritis|seizures?|pacemaker|stent|transplant|stroke|concussion|hernia|ptsd|\w{0,12}phobia|intolerance"
    r"|disease|disorder|syndrome|(?:heart|medical|lung|chronic) (?:condition|failure|attack|problems?)"
    r"|high blood pressure|(?:herniated|slipped) dis[ck])"
)
_SAFETY = _any(
    r"allergic(?! to (?:mondays?|mornings?|work|meetings|drama|nonsense)\b)",
    rf"(?:{_HAS}|my){_FEW_WORDS} allerg(?:y|ies)",
    r"anaphyla\w{1,5}|epi-?pens?",
    rf"{_HAS}{_FEW_WORDS} {_CONDITION}",
    rf"my {_CONDITION}",
    rf"{_IS}{_DEGREE} (?:diabetic|epileptic|asthmatic|c(?:o)?eliac|pregnant|breastfeeding|immunocompromised|sober"
    r"|deaf|blind(?! to)|paraly[sz]ed|\w{3,10}[ -]intolerant|intolerant|recovering (?:\w{1,12} )?(?:alcoholic|addict))",
    r"(?:uses?|in|needs?) an? wheelchair|wheelchair user|(?:on|needs?) dialysis",
    r"(?:takes?|taking|i'm on|am on|is on)(?: \w{1,12}){0,2} (?:warfarin|insulin|lithium|blood thinners?|medication"
    r"|anti(?:coagulant|depressant)s?|immunosuppressants?|chemo\w{0,7}|\d{1,4} ?mg"
    r"|\w{3,12}(?:pril|olol|statin|sartan|formin|oxetine|azepam|xaban|thyroxine))",
    r"(?:throat|airway) (?:closes|swells|shuts)|in hives",
    r"(?:can't|cannot|mustn't|must not) (?:eat|drink|digest|tolerate)(?! (?:another|any ?more|enough|it all))",
)
_STATED_ALLERGY = _any(
    r"(?:is|are) (?:\w{2,12}ly )?allergic to", r"has an?(?: [\w-]{1,20}){1,3} allergy", r"^allerg(?:ic to|ies:|y:)"
)
_DENIED = _any(
    r"(?:not|never|no longer|\w{2,5}n't|no|without)(?: (?:have|has|had|any|an?|known|food|drug|been|really"
    r"|actually)){0,3}"
    rf" (?:allerg\w{{1,3}}|diabetic|pregnant|vegan|vegetarian|{_CONDITION})",
    r"(?:used to (?:be|have)|outgrew|grew out of)",
)

_RULE_START = r"(?:^|[,;:] |\bplease |\band |\bbut )"
_PEP_TALK = (
    r"(?:mind|give up|giving|stop|forget|say never|ever give|a |an |the |too |again|been|had|thought|knew|seen|heard"
    r"|felt|tried|gets?|lose|let|underestimate|quit|doubt|easy|gonna|going|fails?|here|there|good|great|nice|happy|so "
    r"|be (?:there|here|proud|yourself)|remember|\w{2,12}(?:ed|ing|[^s]s)\b)"
)
_CONSTRAINT = _any(
    rf"{_RULE_START}(?:never|(?:don't|do not) ever) (?!{_PEP_TALK})\w+",
    r"(?:must|should|may|shall) never|must not|mustn't|must (?:always|only)|(?:is|are) never to",
    r"under (?:no|any) circumstances?|on no account|no exceptions|non-negotiable|off[ -]limits|whatever you do",
    r"hard (?:limit|rule|requirement|constraint|stop|cap|deadline)|strictly (?:no|forbidden|confidential)",
    r"(?:not|n't|nobody is|no one is|only) (?:allowed|permitted) to|(?:is|are|am|i'm|we're) (?:forbidden"
    r"|prohibited|barred|banned)",
    r"(?:is|are) confidential|under (?:an )?(?:nda|embargo)",
    r"budget (?:is|of)(?: \w{1,10}){0,3} [$€£]?\d[\w,.]{0,12}",
    r"(?:can't|cannot|don't|do not) (?:spend|pay|go|afford)(?: \w{1,10})? (?:more than|over|above)",
    r"(?:cannot|can't) exceed|without (?:asking|my (?:approval|permission|consent|confirmation))",
    rf"{_IS}{_DEGREE} (?:vegan|vegetarian|pescatarian|teetotal)(?= *(?:[,.;!]|$|and|so|for|since|now|but))",
    r"(?:keeps?|only eats?)(?: an?)? (?:kosher|halal)",
)
_COMMITMENT = _any(
    r"(?:i|we)(?:'ve| have)? (?:promised|swore|vowed|pledged|guaranteed|committed to|agreed to"
    r"|gave (?:\w{1,12} )?(?:my|our) word)",
    r"(?:i|we) (?:told(?: \w{1,20}){1,2}|said)(?: that)? (?:i|we)(?:'d|'ll| would| will)",
    r"(?:i|we) owe (?!it\b|you\b|everything|so much|a lot|my\b)\w+",
    r"(?:i promise to|(?:i|we)(?:'ll| will| must| have to| need to))(?: [\w']{1,20}){1,8} (?:by|before|no later than) "
    r"(?:the \d\w{0,3}|\d\w{0,3}|\w{3,6}day|tomorrow|tonight|noon|next \w{3,9}|(?:the )?end of)",
    r"(?:my|our|the)(?: \w{1,20}){0,2} deadline is",
)
_CORRECTION = _any(
    r"^correction|i misspoke|(?:to|let me) correct (?:that|myself|you)",
    r"(?:that's|that is|this is|you're|you are) (?:wrong|incorrect|mistaken|not (?:right|correct|true))",
    r"you(?:'ve| have)? (?:got (?:\w{1,12} ){1,2}wrong|misheard|misunderstood|mixed)",
    r"(?:^no|^actually|^sorry|i said|i meant),? [^,;]{1,80}, not \w+",
    r"stop (?:calling|saying|assuming)",
)


def critical_wording(sentence: str) -> Critical | None:
    """Tell why one of `statements` is critical, if its words leave no doubt."""
    affirmed = " ".join(clause for clause in re.split(r"(?= but )|(?=;)", sentence) if not _DENIED.search(clause))
    if (_SAFETY.search(affirmed) and PERSONAL.search(sentence)) or _STATED_ALLERGY.search(affirmed):
        return Critical.SAFETY
    if _CONSTRAINT.search(affirmed):
        return Critical.CONSTRAINT
    if _COMMITMENT.search(sentence):
        return Critical.COMMITMENT
    return Critical.CORRECTION if _CORRECTION.search(sentence) else None


_LIMITING = _any(
    r"can't|cannot|can only|never|must|mustn't|don't|do not|doesn't|won't|not|no|nothing|only|always"
    r"|ha(?:ve|s) to|needs?"
    r"|requires?|forbid\w{0,3}|ban\w{0,3}|avoid|refuse|impossible|limit|freeze|at most|maximum|max"
    r"|cap\w{0,3}|strict\w{0,2}"
)
_HARMING = _any(
    r"(?:gives?|gave|makes?|made|sends?|sent|puts?|lands?|leaves?|kill) (?:me|my|him|her)|triggers?|sets? off|reacts?"
    r"|reaction|danger\w{0,3}|sever\w{1,3}|serious\w{0,2}|toxic|fatal|hospital|diagnosed|recovering|tore"
    r"|torn|injur\w{1,3}"
    r"|doctor|surgeon|physio\w{0,9}|\w{3,12}ologist|chronic|swells?|faint|attacks?"
)


def hints(sentences: list[str]) -> list[bool]:
    """Tell whether the statements speak of the speaker, of a limit, and of harm: too weak alone, but evidence."""
    text = " ".join(sentences)
    return [bool(pattern.search(text)) for pattern in (PERSONAL, _LIMITING, _HARMING)]


def denies(sentences: list[str]) -> bool:
    """Tell whether the statements say that a condition is absent, which vectors barely tell from present."""
    return any(_DENIED.search(sentence) for sentence in sentences)
