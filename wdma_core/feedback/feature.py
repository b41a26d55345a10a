"""What feedback stores, and what upkeep, erasure and export do with it."""

from collections.abc import Sequence

from wdma_core.feedback import calibration, tasks
from wdma_core.kernel.feature import Fate, Feature, OnErase
from wdma_core.kernel.work import Work
from wdma_core.text import echoes


def _drop_quoting_tasks(work: Work, quoted: Sequence[echoes.Quoted]) -> None:
    running = work.tx.documents.scan(tasks.TASKS).items()
    work.tx.documents.delete(tasks.TASKS, *(key for key, task in running if tasks.quotes(work, task.steps, quoted)))


FEATURE = Feature(
    collections=(tasks.TASKS, calibration.JUDGEMENTS, calibration.TALLIES),
    state={"development": Fate(OnErase.RESET, exported=True), "outcomes": Fate(OnErase.RESET, exported=True)},
    on_forget=_drop_quoting_tasks,
)
