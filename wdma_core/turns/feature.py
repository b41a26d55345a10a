"""What turns store, and what upkeep, erasure and export do with it."""

from collections import Counter

from wdma_core.kernel.feature import Edit, Feature, Job, Stage, until_done
from wdma_core.kernel.work import Work
from wdma_core.text.quotes import Quotes
from wdma_core.turns.stored import ASKERS, QUOTES, drop_unneeded


def _drop_unneeded(work: Work) -> Counter[str]:
    return Counter(turn_notes_dropped=drop_unneeded(work, ASKERS) + drop_unneeded(work, QUOTES))


def _quoting(work: Work, quotes: Quotes) -> list[Edit]:
    kept = work.tx.documents.scan(QUOTES)
    return [Edit(QUOTES, key) for key, quote in kept.items() if quotes.are_in({"text": quote.text})]


FEATURE = Feature(
    collections=(ASKERS, QUOTES),
    jobs=(Job(until_done(_drop_unneeded), stage=Stage.TIDYING),),
    quoting=_quoting,
)
