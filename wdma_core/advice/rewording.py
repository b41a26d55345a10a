"""Let facts serve a recall. The gate never sees one: it decides on the source, whose line the facts may then reword.

So a fact has no trust, heat or standing of its own, and feedback or a `forget` on a context's item reaches the source.
"""

from collections.abc import Callable, Sequence

from wdma_core.chats.shown import Held
from wdma_core.influence.candidate import Verdict
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.reasons import Reason
from wdma_core.records.roles import Role, Sentence
from wdma_core.text.terms import terms_of

Excerpt = Callable[[Sequence[Verdict]], list[Verdict]]

_LABEL = "reworded"


def with_sources_for_facts(work: Work, proposed: Sequence[Found], query: Query) -> list[Found]:
    """Propose the source of each fact that stands in its place, and drop the other facts."""
    facts = _standing(work, [each.record for each in proposed if each.record.form is Form.FACT], query)
    sources = {fact.id: work.get(fact.sources[0]) for fact in facts}
    # A chat's latest turns are the question itself.
    asking = {record.id for record in query.lead_up}
    return [
        each._replace(record=sources.get(each.record.id, each.record))
        for each in proposed
        if each.record.form is not Form.FACT or (each.record.id in sources and each.record.sources[0] not in asking)
    ]


def reworded(
    work: Work, verdicts: Sequence[Verdict], query: Query, excerpt: Excerpt, held: Held | None
) -> list[Verdict]:
    """Return the excerpts of verdicts, each in the words of its facts where these name more or take less room."""
    plain = excerpt(verdicts)
    if not work.tx.view().count(keys.FACT):
        return plain
    wanted = {n: each for n, each in enumerate(verdicts) if _may_reword(each) and not (held and held.holds(plain[n]))}
    derived = work.tx.memories.derived_from(each.candidate.record.id for each in wanted.values()).values()
    facts = _standing(work, sorted((r for r in derived if r.form is Form.FACT), key=lambda fact: fact.seq), query)
    for n, verdict in wanted.items():
        if own := [fact for fact in facts if fact.sources[0] == verdict.candidate.record.id]:
            plain[n] = _better(plain[n], excerpt([_with_facts(verdict, own, query)])[0], own)
    return plain


def _standing(work: Work, facts: Sequence[Record], query: Query) -> list[Record]:
    pieces = resolve.pieces_of(work, facts, query.as_of)
    return [fact for fact in facts if all(p.status is Status.CURRENT and not p.muted for p in pieces[fact.id])]


def _may_reword(verdict: Verdict) -> bool:
    record, piece = verdict.candidate.record, verdict.candidate.piece
    is_plain = piece.status is Status.CURRENT and not (piece.span or piece.directs or record.retention.pinned)
    return verdict.decision.admits and is_plain


def _with_facts(verdict: Verdict, facts: Sequence[Record], query: Query) -> Verdict:
    """Return a verdict as if its message had said the facts. Their spans lie past its end, so the others stay true."""
    record, piece = verdict.candidate.record, verdict.candidate.piece
    text, shown, sentences = record.text, piece.text, list[Sentence]()
    for sentence, after in zip(record.sentences, [*record.sentences[1:], None], strict=False):
        words = record.sentence(sentence.span)
        own = [fact for fact in facts if fact.detail["spans"][0] == sentence.span and words in shown]
        is_replaced = bool(own) and _may_go(record, sentence, own, query)
        if after and after.role is Role.SEQUEL and len(own) > is_replaced:  # it must stay next to what it qualifies
            own, is_replaced = [], False
        own = own if is_replaced else [fact for fact in own if len(fact.sources) > 1]
        sentences += [] if is_replaced else [sentence]
        for fact in own:
            read = fact.sentences[0].but(span=(len(text), len(text) + len(fact.text)), is_critical=sentence.is_critical)
            # What takes back or limits the sentence before still does so.
            sentences.append(read.but(role=Role.SEQUEL) if sentence.role is Role.SEQUEL and sentences else read)
            text += fact.text
        shown = shown.replace(words, " ".join([words] * (not is_replaced) + [fact.text for fact in own]), 1)
    record, piece = record.but(text=text, sentences=tuple(sentences)), piece._replace(text=shown)
    return verdict._replace(candidate=verdict.candidate._replace(record=record, piece=piece))


def _may_go(record: Record, sentence: Sentence, facts: Sequence[Record], query: Query) -> bool:
    """Tell whether facts can take a sentence's place for a request. What is critical stays word for word."""
    asked = set(terms_of(record.sentence(sentence.span))).intersection(query.terms)
    has_all = asked <= {term for fact in facts for term in terms_of(fact.text)}
    return has_all and not sentence.is_critical and all(fact.detail["is_complete"] for fact in facts)


def _better(plain: Verdict, other: Verdict, facts: Sequence[Record]) -> Verdict:
    record, before, piece = plain.candidate.record, plain.candidate.piece.text, other.candidate.piece
    used = [fact for fact in facts if fact.text in piece.text]
    names_more = not set(terms_of(" ".join(fact.text for fact in used))) <= set(terms_of(before))
    if not used or not (names_more or len(f"[{_LABEL}] {piece.text}") < len(before)):
        return plain
    # A chat's copy of the line is erased with any of these.
    sources = dict.fromkeys(id for fact in used for id in (fact.id, *fact.sources) if id != record.id)
    candidate = plain.candidate._replace(
        record=record.but(sources=(*record.sources, *sources)), piece=piece._replace(notes=(*piece.notes, _LABEL))
    )
    return other._replace(candidate=candidate, reasons=(*other.reasons, Reason.REWORDED))
