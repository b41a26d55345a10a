"""Work out what a question asks."""

import re
from datetime import datetime
from functools import partial

from wdma_core.conversation import follow_ups, hearing, listener, roles
from wdma_core.conversation.acts import Acts, reads_as_english
from wdma_core.influence.search import Limits
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Work
from wdma_core.models.calibration import Scale
from wdma_core.records.base import local
from wdma_core.records.query import Query
from wdma_core.text import questions
from wdma_core.text.dates import mentioned_periods
from wdma_core.text.languages import is_foreign, key_terms
from wdma_core.text.terms import is_mostly_latin, terms_of

_MOST_TERMS = 256
_MOST_PERIODS = 8


def query_of(work: Work, asked: str, limits: Limits, as_of: datetime | None, history: str | None) -> Query | None:
    """Read and embed a question, a follow-up together with the turns before it. There is none in a heartbeat.

    The models run here, so `work` is of a transaction that has ended, after looking at its view.
    """
    now = local(as_of or work.now, work.zone)
    embeddings = Embeddings(work.runtime)
    reading, acts = embeddings.reading, Acts(embeddings.reading)
    text = hearing.request_in(asked, acts, partial(listener.came_before, work))
    if not text.strip():
        return None
    request = roles.request_of(text, reading)
    is_follow_up = request.follows >= follow_ups.FOLLOWS and as_of is None and work.policy.gate.is_selective
    earlier = follow_ups.lead_up(work, text, limits.exclude, history, reading) if is_follow_up else []
    named = tuple((period.start, period.end) for period in mentioned_periods(text, now)[:_MOST_PERIODS])
    is_english = not is_foreign(text)  # German "was" is no past tense
    in_past_tense = is_english and questions.is_in_past_tense(text)
    is_unreadable = not (is_mostly_latin(text) or work.runtime.is_multilingual)
    scale = _for_other_scripts(work.runtime) if is_unreadable else work.runtime.scale
    speakers, matter = _without_speakers(work, text)
    query = Query(
        text=text,
        terms=key_terms(matter)[:_MOST_TERMS],
        vector=(vector := embeddings.of_query(matter)),
        reading=embeddings.as_read(matter, vector),
        baseline=scale.baseline,
        span=scale.span,
        is_foreign=is_unreadable,
        is_multilingual=work.runtime.is_multilingual,
        in_other_language=work.runtime.is_multilingual and not reads_as_english(text),
        speakers=speakers,
        as_of=as_of,
        about_past=is_english and questions.asks_about_past(text),
        in_past_tense=in_past_tense,
        named=named,
        periods=tuple(period for period in named if in_past_tense or period[1] <= now),
        asks_back=hearing.asks_back(text, acts),
        needs=request.needs,
    )
    if not earlier:
        return query
    whole = " ".join([*map(follow_ups.words_of, earlier), text])
    speakers, matter = _without_speakers(work, whole)
    return query._replace(
        terms=key_terms(matter)[:_MOST_TERMS],
        vector=(vector := embeddings.of_query(matter)),
        reading=embeddings.as_read(matter, vector),
        speakers=speakers,
        needs=roles.request_of(whole, reading).needs,
        alone=query,
        lead_up=tuple(earlier),
    )


def _for_other_scripts(runtime: Runtime) -> Scale:
    baseline = runtime.identity.other_script_baseline
    return Scale(baseline=baseline, span=1 - baseline)


def _without_speakers(work: Work, text: str) -> tuple[tuple[str, ...], str]:
    """Split the speakers' names from a question. Searching for one would find those who address them."""
    view = work.tx.view()
    names = [name for name in view.speakers if isinstance(name, str) and name.lower() in text.lower()]
    found, matter = [], text
    for name in names:
        # Case counts, so that "will" does not name Will.
        matter, count = re.subn(rf"\b(?:{re.escape(name)}|{re.escape(name.title())})(?:['’]s)?\b ?", "", matter)
        found += [name] * bool(count)
    return tuple(found), matter if terms_of(matter) else text
