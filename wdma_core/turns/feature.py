"""What turns store, and what upkeep, erasure and export do with it."""

from collections import Counter
from collections.abc import Sequence

from wdma_core.kernel.feature import Feature, Job, Stage, until_done
from wdma_core.kernel.work import Work
from wdma_core.text import echoes
from wdma_core.turns.stored import ASKERS, QUOTES, drop_unneeded


def _drop_unneeded(work: Work) -> Counter[str]:
    return Counter(turn_notes_dropped=drop_unneeded(work, ASKERS) + drop_unneeded(work, QUOTES))


def _drop_quoting(work: Work, quoted: Sequence[echoes.Quoted]) -> None:
    for key, quote in work.tx.documents.scan(QUOTES).items():
        if echoes.quotes({"text": quote.text}, quoted, work.policy.trust.echo_share):
            work.tx.documents.delete(QUOTES, key)


FEATURE = Feature(
    collections=(ASKERS, QUOTES),
    jobs=(Job(until_done(_drop_unneeded), stage=Stage.TIDYING),),
    on_forget=_drop_quoting,
)
