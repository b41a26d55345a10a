"""Group the tokens around a verb into noun phrases, and give each number its unit."""

from dataclasses import replace
from itertools import pairwise

from wdma_core.text.claims.model import ME, SPEAKER, Amount, Phrase
from wdma_core.text.claims.tokens import Tag, Token
from wdma_core.text.lexicon.additions import PRODUCT_KINDS
from wdma_core.text.lexicon.entries import place

_DETERMINERS = {
    word: determiner
    for determiner, words in {
        "my": "my our",
        "the": "the this that these those all",
        "a": "a an some any several many few most",
        "another": "another other",
        "their": "his her their its your",
        "no": "no",
    }.items()
    for word in words.split()
}
# A number after one of these is a position that moves. After another noun ("ticket 88") it says which thing is meant.
_POSITIONS = frozenset(
    "page chapter level port version room seat platform floor step week episode season grade size gate stage round "
    "phase number code pin age rank position lesson unit locker desk extension apartment flat tier day".split()
)
_EMPTY_WORDS = frozenset(
    "new current latest own whole entire total actual usual main thing things stuff one ones bit lot way idea "
    "personal right correct exact nearly updated revised".split()
)
_PARTS_OF_THE_WEEK = frozenset("morning afternoon evening night weekday weekend weeknight summer winter".split())
_STREETS = frozenset("street st road rd avenue ave lane ln drive boulevard blvd way close square place court".split())
_CONTENT = (Tag.WORD, Tag.NAME)


def phrases_of(tokens: list[Token]) -> tuple[list[Phrase], frozenset[str]]:
    """Return the phrases that the tokens make, and the occasions that they name."""
    groups: list[tuple[str, list[Token]]] = [("", [])]
    when = set()
    for position, token in enumerate(tokens):
        role, group = groups[-1]
        if occasion := _occasion(tokens, position):
            when.add(occasion)
        elif token.tag is Tag.PREPOSITION or (token.text == "not" and position and tokens[position - 1].text == ","):
            groups.append((token.text, []))
        elif token.tag in (Tag.AND, Tag.MARK, Tag.OPENER):
            groups.append((role if token.tag is Tag.AND else ",", []))
        elif _begins_phrase(token, group):
            groups.append(("", [token]))
        elif token.tag is not Tag.ADVERB:
            group.append(token)
    phrases = [_phrase(role, group) for role, group in groups if group]
    return [phrase for phrase in phrases if phrase.words or phrase.amounts or phrase.text], frozenset(when)


def _occasion(tokens: list[Token], position: int) -> str | None:
    token = tokens[position]
    if token.amount:
        return token.text if token.amount.kind in ("occasion", "window") else None
    part = token.text.removesuffix("s")
    is_last = position + 1 == len(tokens) or tokens[position + 1].tag is not Tag.WORD
    return part if part in _PARTS_OF_THE_WEEK and is_last and position else None


def _begins_phrase(token: Token, group: list[Token]) -> bool:
    if not group or group[-1].tag in (Tag.DETERMINER, Tag.POSSESSIVE):
        return False
    if token.amount and token.amount.kind not in ("number", "version", "ordinal"):
        return group[-1].text not in _EMPTY_WORDS
    return token.tag is Tag.DETERMINER or group[-1].tag is Tag.PRONOUN


def _phrase(role: str, group: list[Token]) -> Phrase:
    if group[0].tag is Tag.SELF or group[0].text in ("me", "us"):
        return replace(ME, role=role)
    if group[0].tag is Tag.PRONOUN or all(token.tag is Tag.DETERMINER for token in group):
        return Phrase(role, text=group[0].text)
    content = [token for token in group if token.tag in _CONTENT and token.text not in _EMPTY_WORDS]
    content = content or [token for token in group if token.text == "main"]  # alone, it is a name
    amounts, labels = _amounts(role, group)
    names = {token.entry.key for token in content if token.tag is Tag.NAME} | labels
    determiners = [_DETERMINERS.get(token.text, "") for token in group if token.tag is Tag.DETERMINER]
    head = content[-1] if content else None
    text = " ".join(token.text for token in content)
    return Phrase(
        role=role,
        words=frozenset(token.entry.key for token in content) | labels,
        head=head.entry.key if head else "",
        text=text,
        determiner=determiners[-1] if determiners else "",
        names=frozenset(names),
        kinds=_kinds(content, text) | ({"new"} if any(token.text == "new" for token in group) else set()),
        amounts=tuple(amounts),
        owner=next(
            (a.entry.key for a, b in pairwise(group) if b.tag is Tag.POSSESSIVE and "person" in a.entry.kinds), ""
        ),
        is_quality=head is not None and head.tag is Tag.WORD and not determiners and _is_quality(head),
    )


def _is_quality(token: Token) -> bool:
    return token.entry.adjective > token.entry.noun or token.entry.form == "past"


def _kinds(content: list[Token], text: str) -> frozenset[str]:
    if not content:
        return frozenset()
    head = content[-1]
    products = [
        PRODUCT_KINDS[token.text]
        for token in content
        if token.text in PRODUCT_KINDS and (token.tag is Tag.NAME or not token.entry.known)
    ]
    if products:
        return products[-1] | (head.entry.kinds & {"job"})
    if head.tag is Tag.NAME or not head.entry.known:
        if place(text) or place(f"new {text}") or (len(content) > 1 and head.text in _STREETS):
            return frozenset({"place", "named place"})
        return head.entry.kinds & {"language", "relative", "job", "colour"}
    return head.entry.kinds | ({"plural"} if head.entry.plural else set())


def _amounts(role: str, group: list[Token]) -> tuple[list[Amount], set[str]]:
    """The values in a phrase, and the numbers that are no values but tell one thing from another."""
    amounts, labels = [], set()
    for position, token in enumerate(group):
        amount = token.amount
        if amount is None:
            continue
        before = group[position - 1] if position and group[position - 1].tag in _CONTENT else None
        before = None if before and before.text in _EMPTY_WORDS else before
        after = [later for later in group[position + 1 :] if later.tag in _CONTENT]
        if amount.kind not in ("number", "version", "ordinal") or amount.unit:
            amounts.append(amount)
        elif before and amount.kind != "ordinal" and not (after and after[-1].entry.plural):
            labels |= set() if before.text in _POSITIONS else {token.text}
            amounts += _labelled(amount, before)
        elif after and (after[-1].text in _STREETS or (amount.kind == "ordinal" and after[-1].text not in _POSITIONS)):
            labels.add(token.text)
        elif not (token.text == "one" and not after):
            amounts.append(_counted(amount, role, after))
    return amounts, labels


def _labelled(amount: Amount, label: Token) -> list[Amount]:
    if label.text in _POSITIONS:
        return [amount._replace(kind="position", unit=label.entry.key)]
    is_product = label.tag is Tag.NAME and (label.text in PRODUCT_KINDS or "." in min(amount.parts))
    return [amount._replace(kind="version", unit=label.entry.key)] if is_product else []


def _counted(amount: Amount, role: str, after: list[Token]) -> Amount:
    nouns = [
        token for token in after if (token.entry.noun or token.entry.form == "s") and token.text not in _EMPTY_WORDS
    ]
    if nouns:
        head = next((token for token in nouns if token.entry.plural or token.entry.form == "s"), nouns[-1])
        return amount._replace(kind="position" if amount.kind == "ordinal" else "count", unit=head.entry.key)
    if amount.kind == "ordinal":
        return amount._replace(kind="date")
    if role in ("in", "since") and amount.number and 1800 < amount.number < 2100:
        return amount._replace(kind="date")
    return amount


def joined(phrases: list[Phrase]) -> Phrase:
    """Make one thing of a phrase and those that describe it: "the deadline" and "for the report"."""
    first = phrases[0]
    if len(phrases) == 1:
        return first
    is_one_of_many = not first.words and phrases[1].role == "of"
    return replace(
        first,
        words=frozenset().union(*(phrase.words for phrase in phrases)) - ({SPEAKER} - {first.head}),
        head=first.head or phrases[1].head,
        determiner="a" if is_one_of_many else first.determiner,
        names=frozenset().union(*(phrase.names for phrase in phrases)),
        amounts=tuple(amount for phrase in phrases for amount in phrase.amounts),
    )
