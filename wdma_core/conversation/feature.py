"""What conversations store, and what upkeep, erasure and export do with it."""

from collections import Counter

from wdma_core.conversation.thread import THREADS
from wdma_core.kernel.feature import Edit, Fate, Feature, Job, OnErase, due_in, until_done
from wdma_core.kernel.work import Work
from wdma_core.text.quotes import Quotes

_AT_ONCE = 256


def _drop_idle_threads(work: Work) -> Counter[str]:
    idle = work.tx.documents.due(THREADS, work.now, _AT_ONCE)
    work.tx.documents.delete(THREADS, *idle)
    return Counter(idle_chats=len(idle))


def _quoting_threads(work: Work, quotes: Quotes) -> list[Edit]:
    threads = work.tx.documents.scan(THREADS).items()
    return [Edit(THREADS, key) for key, each in threads if quotes.are_in({"text": f"{each.last}\n{each.answered}"})]


FEATURE = Feature(
    collections=(THREADS,),
    state={"edges": Fate(OnErase.RESET), "wishes": Fate(OnErase.RESET, exported=True)},
    jobs=(Job(until_done(_drop_idle_threads), due_in(THREADS)),),
    quoting=_quoting_threads,
)
