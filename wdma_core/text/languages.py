"""Tell a text's language by its script and its function words, and leave those words out of a search."""

import re
from collections import Counter
from functools import cache

from wdma_core.process.caches import short_text_cache
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.terms import fold, is_mostly_latin, terms_of

TAUGHT = ("de", "es", "fr", "pt", "zh", "ja")
"""The languages, besides English, that the multilingual classifiers have seen examples of."""
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""The characters of Chinese and Japanese, for a regular expression."""

_FUNCTION_WORDS = {
    "de": """aber alle alles als also am an auch auf aus außerdem bei beim bin bis bist bitte da damit dann das dass
    dein deine dem den denn der des dich die diese diesen dieser dieses dir doch du durch eigentlich ein eine einem
    einen einer er es etwas euch für gegen geh gehe geht gerade gestern gibt hab habe haben hast hat hatte heut heute
    ich ihm ihn ihnen ihr ihre ihren im immer in ins ist ja jede jeden jedes jetzt kann kannst kein keine keinen könnte
    mache mal man mehr mein meine meinem meinen meiner meines mich mir mit möchte muss nach nein nem nen nich nicht nie
    noch nur ob oder ohne schon sehr sein seit sich sie sind so soll sollte über um und uns unser unsere unserer unter
    viele vom von vor wann war waren warum was weil welche welchem welchen welcher welches wenn wer werde weshalb wie
    wieder wieso wieviel will wir wird wo wurde würde zu zum zur zwischen""",
    "es": """a además ahora al algo algún alguna aquello aquí ayer cada como cómo con cual cuál cuáles cuando cuándo
    cuánta cuántas cuanto cuánto cuántos de debo del desde donde dónde el él ella en entre era eres es esa esas ese eso
    esos esta está estaba estamos están estas este esto estos estoy favor fue ha había hace han has hasta hay he hoy la
    las le lo los más me mi mí mis mucho muy nada ni no nos nosotros nuestra nuestro nunca o otra otro para pero por
    porque puedes puedo que qué quién quiero se ser si sí siempre sin sobre somos son soy su sus también tampoco te
    tenemos tengo tiene tienes tmb todo todos tu tú tus un una unos usted vamos vos voy xq y ya yo""",
    "fr": """a à ai an as au aujourd aussi autre aux avais avait avec avez avons c ça ce cela celle celui ces cest cet
    cette chaque chez chuis combien comme comment d dans de déjà depuis des dois du elle en encore entre est et étais
    était été être fais fait hier il ils j jamais je jme jpeux jsuis jvais l la le les leur leurs lui m ma maintenant
    mais me mes moi mon n ne non nos notre nous on ont ou où oui par pas pcq peux plaît plus pour pourquoi qu quand que
    quel quelle quelles quels qui quoi s sa sans se sera ses si sommes son sont stp suis sur t ta te tes tjrs toi ton
    toujours tous tout très tu un une vais veux vos votre vous y""",
    "pt": """a à agora ainda ao aos aquela aquele aqui aquilo as às até cada com como da das de dela dele desde desse
    deste devo do dos e é ela elas ele eles em entre era essa esse esta está estamos estão estava este estou eu favor
    faz foi há hj hoje isso isto já lhe lhes mais mas me mesmo meu meus mim minha minhas muito na nao não nas né nem
    nessa nesse nesta neste no nos nós nossa nosso num numa nunca o onde ontem oq os ou outra outro para pela pelo pode
    por porque posso pra pras pro quais qual quando quanta quantas quanto quantos que quem quero são se sem sempre ser
    seu sim só sobre somos sou sua tá também tbm te tem temos tenho tinha tô todo todos tu tudo um uma vai vamos você
    vocês vou""",
    # These two are listed so that they pass neither for English nor for their neighbours.
    "it": """a abbiamo adesso al alla anche che ci come con cosa da dal dei del della di dove e è gli ha ho i il in io
    la le lo ma mi mia miei mio nel nella non ora per perché più qual quando questo sempre si siamo sono su ti un
    una""",
    "nl": """aan al als ben bij dat de die dit een en geen heb hebben heeft het hoe ik in is je maar me meer met mij
    mijn naar niet nog nu om ons onze ook op te uit van voor waar wanneer was wat we welke wij zijn""",
}
_ENGLISH = """a about all also am an and any are as at be been but by can could d did do does for from had has have he
    her his how i if in into is it its just ll m me my no not now of on or our out please re s she should so t than
    that the their them then there they this to too up us ve very was we were what when where which who why will with
    would you your al btw cant come dont eh er ha im ive ok per ta thanks thats u um whats x y"""
# What a Chinese or Japanese question wraps around its key words. The longer of two that begin alike stands first.
_WRAPPING = re.compile(
    "还记得|還記得|记不记得|记得|記得|告诉|告訴|请问|請問|知道|之前|以前|上次|刚才|"
    "说过|說過|提到|提过|来着|來著|一下|什么|什麼|"
    "时候|時候|怎么样|怎么|怎麼|哪里|哪裡|哪儿|多少|"
    "可以|能不能|是不是|有没有|麻烦|顺便|对了|现在|現在|已经|一[个個只隻些家本位]|"
    "[的了是我你您他她它们們在有和跟吗嗎呢吧啊呀哪这這那个個不请請帮幫给給把就都也还還很叫谁誰几幾]|"
    "覚えて|教えて|言って?|話し[たて]|以前|前に|[私僕俺何誰今]|[\u3040-\u309f]+"
)
_LETTERS = {
    "de": re.compile("[äöüß]"),
    "es": re.compile("[ñíóáú]"),
    "fr": re.compile("[çèêîûœ]"),
    "pt": re.compile("[ãõçêâôíóáú]|..ei$|.[aeiou][ln]h[ao]s?$"),
}
_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r'```|\{\s*"|</\w+>')
_KANA, _UNSPACED = re.compile("[\u3040-\u30ff]"), re.compile(f"[{UNSPACED}]")
_LOOKED_AT = 600  # characters
_CHARACTERS_PER_WORD = 2
_FEWEST_WORDS = 3
_ROOT = 5  # letters


@short_text_cache(2048)
def language_of(text: str) -> str | None:
    """Return the code of a text's language, or None if it is English or gives no sign of one that is listed here."""
    text = text[:_LOOKED_AT]
    words = _WORD.findall(_UNSPACED.sub(" ", text))
    # A capital within a sentence marks a name, as in "Los Angeles".
    common = [word.lower() for n, word in enumerate(words) if not (n and word[0].isupper())]
    is_framed = not _english().isdisjoint(common)
    if len(_UNSPACED.findall(text)) > (_CHARACTERS_PER_WORD * len(common) if is_framed else len(common) // 2):
        return "ja" if _KANA.search(text) else "zh"
    hits = Counter(code for word in common for code in _codes().get(word, ()))
    hits.update(code for code, letters in _LETTERS.items() for word in common if letters.search(word))
    if not hits or len(words) < 2 or _CODE.search(text):
        return None
    code = hits.most_common(1)[0][0]
    return code if _outweighs_english(common, code, is_short=len(words) < _FEWEST_WORDS) else None


def _outweighs_english(words: list[str], code: str, *, is_short: bool) -> bool:
    """Words that both languages have count for neither. A first word that is in the lexicon may be a verb of theirs."""
    theirs = {word for word in words if code in _codes().get(word, ())}
    own = len(theirs - _english())
    if framing := len(_english().intersection(words) - theirs):
        return own > 2 * framing
    others = [word for word in words if len(word) > 2 and word not in theirs and word not in _english()]
    strange = sum(not entry(word).known for word in others)
    plain = sum(entry(word).known for word in others if word != words[0])
    if own:
        return own * own + strange > plain and (own + strange > 1 or not is_short)
    is_spelled_so = code in _LETTERS and any(map(_LETTERS[code].search, others))
    return not is_short and strange > plain + (0 if is_spelled_so else 2)


def is_foreign(text: str) -> bool:
    """Tell whether a text's script or function words show that it is not English."""
    return not is_mostly_latin(text[:_LOOKED_AT]) or language_of(text) is not None


def key_terms(text: str) -> tuple[str, ...]:
    """Return a text's terms, less those that its language puts in every other sentence."""
    match language_of(text):
        case None:
            return terms_of(text)
        case "zh" | "ja":
            return terms_of(_WRAPPING.sub(" ", text)) or terms_of(text)
        case code:
            return terms_of(" ".join(word for word in re.split(r"[\W_]+", text) if not is_function_word(word, code)))


def roots_of(text: str) -> set[str]:
    """Return the beginnings of a text's key terms. Terms are stemmed as English, which leaves other endings on."""
    return {term if term.isdigit() else term[:_ROOT] for term in key_terms(text)}


def is_function_word(word: str, code: str) -> bool:
    """Tell whether a word, or a Chinese or Japanese character, names nothing in a language."""
    return _WRAPPING.fullmatch(word) is not None if code in ("zh", "ja") else fold(word) in _folded(code)


def word_count(text: str) -> int:
    """Count words, or guess their number where the script has no spaces."""
    return max(len(text.split()), len(_UNSPACED.findall(text)) // _CHARACTERS_PER_WORD)


@cache
def _english() -> frozenset[str]:
    return frozenset(_ENGLISH.split())


@cache
def _codes() -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for code, words in _FUNCTION_WORDS.items():
        for word in words.split():
            codes.setdefault(word, []).append(code)
    return codes


@cache
def _folded(code: str) -> frozenset[str]:
    return frozenset(fold(_FUNCTION_WORDS[code]).split())
