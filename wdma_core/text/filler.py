"""Text with no content at all: thanks, greetings, acknowledgements, heartbeats and bare punctuation.

Dropping a fact is far worse than keeping a "thanks", so a text is filler only when every word of it belongs to
a known phrase. "Yes", "no" and "sure" answer a question, and are kept.
"""

import re
import unicodedata

_LONGEST = 160

_PHRASES = (
    r"(?:many |big )?(?:thanks?|thank (?:you|u)|thankyou|thx|tnx|ty|tysm|cheers)"
    r"(?: (?:(?:so |very )+much|a (?:lot|bunch|ton|million)|again|anyway|kindly|in advance|as always))*"
    r"(?: for (?:all )?(?:that|this|everything|helping(?: me)?|asking|listening|sharing|letting me know"
    r"|(?:the|your) (?:help|time|info|information|update|assistance|answer|reply|support|patience|advice|tips?)))?",
    r"(?:i )?(?:really )?appreciate (?:it|that|(?:the|your) help)|much appreciated",
    r"(?:you're|youre|you are) (?:very |most )?welcome|no (?:problem|worries)|np|my pleasure|(?:happy|glad) to help",
    r"o+k+(?:a+y+|ey|ie)?|kk|alright|all right|got it|gotcha|understood|noted|i see|roger that|ack",
    r"(?:that )?(?:makes sense|helps)|sounds (?:good|great)",
    r"(?:(?:that's|thats|that is|that was) )?(?:very |really |so )?"
    r"(?:great|co+l|nice|awesome|perfect|excellent|helpful)",
    r"(?:hi+|he+y+|hello+|hiya|howdy|greetings)(?: (?:there|again|all|everyone))?",
    r"good (?:morning|afternoon|evening|night|day)|goodnight",
    r"how are (?:you|u)(?: doing)?(?: today)?|how's it going|what's up|(?:are )?you (?:still )?there",
    r"(?:how|what) (?:else )?(?:can|may) i (?:help|assist)(?: you)?(?: with)?(?: today)?",
    r"(?:good ?)?bye+|see (?:you|ya)(?: (?:later|soon))?|take care|talk (?:to you )?(?:later|soon)|you too",
    r"have a (?:good|great|nice|lovely|wonderful) (?:day|one|night|evening|weekend)",
    r"h+m+|u+h+|u+m+|a+h+|o+h+|wow|lol|a?(?:ha){2,}h?|(?:he){2,}",
    r"heart ?beat(?: (?:check|ping|poll))?|keep ?alive|ping|pong|no reply",
    r"(?:muchas )?gracias|merci(?: beaucoup)?|danke(?: schön)?|vielen dank|grazie(?: mille)?|obrigad[oa]"
    r"|hola|bonjour|hallo|ciao|olá|спасибо|привет|谢谢|你好|ありがとう(?:ございます)?|こんにちは|감사합니다",
)
_PHRASE = re.compile("|".join(_PHRASES))
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_LONGEST_PHRASE_WORDS = 10
_NODS = frozenset("👍👌🙏👋🙂😊😀😃😄😁😂🤣😉☺❤♥🙌👏✨🎉🏻🏼🏽🏾🏿~^`|=<>")


def is_filler(text: str) -> bool:
    """Tell whether `text` says nothing that could be worth recalling."""
    text = text.strip()
    if len(text) > _LONGEST:
        return not any(char.isalnum() or _is_telling_symbol(char) for char in text)
    if any(map(_is_telling_symbol, text)):
        return False
    return _all_phrases(_WORD.findall(text.casefold().replace("’", "'")))


def _is_telling_symbol(char: str) -> bool:
    """Tell whether a symbol can be a whole answer, as a flag, a currency sign or a thumb down can."""
    return unicodedata.category(char).startswith("S") and char not in _NODS


def _all_phrases(words: list[str]) -> bool:
    """Tell whether the words can be cut into filler phrases with nothing left over."""
    cuts = {0}
    for start in range(len(words)):
        if start in cuts:
            ends = range(start + 1, min(start + _LONGEST_PHRASE_WORDS, len(words)) + 1)
            cuts.update(end for end in ends if _PHRASE.fullmatch(" ".join(words[start:end])))
    return len(words) in cuts
