"""Bind a reply to the question that it answers."""

import re
from collections.abc import Sequence

from wdma_core.conversation.acts import Acts, Assistant, User, is_english
from wdma_core.conversation.statements import claim_of
from wdma_core.conversation.thread import Thread
from wdma_core.records.revision import Span
from wdma_core.records.speech import Reply
from wdma_core.text.languages import is_foreign, word_count
from wdma_core.text.sentences import sentence_spans

_AGREES, _REFUSES = (User.YES, User.YES_MORE), (User.NO, User.NO_MORE)
_DEPENDS = (*_AGREES, *_REFUSES, User.VALUE, User.CHOICE)
_ASKS = (Assistant.ASKS, Assistant.ASKS_LEANING)
_ITEM = re.compile(r"(?:[-*•]|\(?(?:\d{1,2}|[A-Da-d])[.)])\s")
_QUESTION_MARK = re.compile(r"[?？][^\w]{0,6}$")
_LONGEST_QUESTION = 600
_SENTENCES_JUDGED = 4
_SHORT_WORDS, _AFTERTHOUGHT_WORDS = 6, 3
# Binding what could have stood alone costs a few tokens, while a reply without its question is lost.
_SURE, _LIKELY, _POSSIBLE = 0.85, 0.35, 0.08


def reply_to(thread: Thread, text: str, acts: Acts) -> Reply | None:
    """Return how a text answers the message before it, or None if it stands by itself."""
    spans = sentence_spans(text)
    if not (thread.last and spans):
        return None
    first = text[slice(*spans[0])]
    if not _depends(first, acts) or not (question := _question(thread, first, acts)):
        return None
    end = spans[0][1]
    for start, stop in spans[1:3]:  # "Yes. Peanuts."
        if word_count(text[start:stop]) > _AFTERTHOUGHT_WORDS or not acts.does(text[start:stop], User.VALUE):
            break
        end = stop
    agrees = True if acts.does(first, *_AGREES) else False if acts.does(first, *_REFUSES) else None
    is_plain = (agrees is not None or not acts.does(first, User.CHOICE)) and not is_foreign(question)
    claim = claim_of(question, text[:end], agrees=agrees, is_bare=is_bare(text[:end], acts)) if is_plain else ""
    asker = None if thread.is_assistants else thread.speaker or "user"
    return Reply(question=question, asker=asker, end=end, agrees=agrees, claim=claim)


def is_bare(text: str, acts: Acts) -> bool:
    """Tell whether a text only says yes or no, or picks an option without naming it."""
    return word_count(text) <= _SHORT_WORDS and acts.does(text, User.YES, User.NO, User.CHOICE, least=0.6)


def leans(text: str, acts: Acts) -> bool:
    """Tell whether a text opens as a reaction, so that it would seem to answer whatever line stood before it."""
    return any(acts.does(text[start:end], *_DEPENDS) for start, end in sentence_spans(text[:200])[:1])


def invites_a_paste(thread: Thread, acts: Acts) -> bool:
    """Tell whether the assistant has just asked for somebody's text."""
    last = sentence_spans(thread.last)[-2:] if thread.is_assistants else []
    return any(acts.does(thread.last[start:end], Assistant.INVITES, least=0.7) for start, end in last)


def _depends(sentence: str, acts: Acts) -> bool:
    is_short = word_count(sentence) <= _SHORT_WORDS and not _QUESTION_MARK.search(sentence)
    if not (acts.is_multilingual or is_english(sentence)):
        return is_short and len(sentence) <= 10 * _SHORT_WORDS
    return acts.chance(sentence, *_DEPENDS) >= (_POSSIBLE if is_short else _LIKELY)


def _question(thread: Thread, reply: str, acts: Acts) -> str:
    """Return, word for word, as much of the message before as the reply needs."""
    text, spans = thread.last, sentence_spans(thread.last)
    asking = [n for n, span in enumerate(spans) if _asks(text[slice(*span)], acts, len(spans) - n, thread)]
    options = [n for n, span in enumerate(spans) if _ITEM.match(text, span[0])]
    is_choice = acts.does(reply, User.CHOICE, least=_LIKELY) or (bool(options) and word_count(reply) == 1)
    if not asking:
        return _stretch(text, spans) if is_choice and len(spans) > 1 else ""
    first, last = asking[0], max(asking[-1], *options or [0])
    opening = text[slice(*spans[first])]
    is_leaning = acts.does(opening, Assistant.ASKS_LEANING, least=_LIKELY)
    if is_choice and (is_leaning or options):
        first, last = 0, len(spans) - 1
    elif is_leaning:
        first = min(max(0, first - 2), *options or [first])
    question = _stretch(text, spans[first : last + 1])
    # "And your partner?" goes on with the question before it.
    is_elliptical = len(asking) == 1 and word_count(opening) < _SHORT_WORDS and word_count(question) <= 2 * _SHORT_WORDS
    if thread.answered and is_elliptical and acts.does(opening, Assistant.ASKS_LEANING, least=_SURE):
        return f"{thread.answered} … {question}"[-_LONGEST_QUESTION:]
    return question


def _asks(sentence: str, acts: Acts, from_end: int, thread: Thread) -> bool:
    if _QUESTION_MARK.search(sentence):
        return not acts.does(sentence, Assistant.CLOSES, least=0.7)
    return from_end <= _SENTENCES_JUDGED and acts.does(sentence, *_ASKS, least=0.6 if thread.is_assistants else 0.9)


def _stretch(text: str, spans: Sequence[Span]) -> str:
    start = next((start for start, _ in spans if spans[-1][1] - start <= _LONGEST_QUESTION), spans[-1][0])
    return text[start : spans[-1][1]][-_LONGEST_QUESTION:]
