"""What conversations store, and what upkeep, erasure and export do with it."""

from collections import Counter
from collections.abc import Sequence

from wdma_core.conversation.thread import THREADS
from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, due_in, until_done
from wdma_core.kernel.work import Work
from wdma_core.text import echoes

_AT_ONCE = 256


def _drop_idle_threads(work: Work) -> Counter[str]:
    idle = work.tx.documents.due(THREADS, work.now, _AT_ONCE)
    work.tx.documents.delete(THREADS, *idle)
    return Counter(idle_chats=len(idle))


def _drop_quoting_threads(work: Work, quoted: Sequence[echoes.Quoted]) -> None:
    for key, thread in work.tx.documents.scan(THREADS).items():
        if echoes.quotes({"text": f"{thread.last}\n{thread.answered}"}, quoted, work.policy.trust.echo_share):
            work.tx.documents.delete(THREADS, key)


FEATURE = Feature(
    collections=(THREADS,),
    state={"edges": Fate(OnErase.RESET), "wishes": Fate(OnErase.RESET, exported=True)},
    jobs=(Job(until_done(_drop_idle_threads), due_in(THREADS)),),
    on_forget=_drop_quoting_threads,
)
