"""What feedback stores, and what upkeep, erasure and export do with it."""

from wdma_core.feedback import calibration, tasks
from wdma_core.kernel.feature import Edit, Fate, Feature, OnErase
from wdma_core.kernel.work import Work
from wdma_core.text.quotes import Quotes


def _quoting_tasks(work: Work, quotes: Quotes) -> list[Edit]:
    running = work.tx.documents.scan(tasks.TASKS).items()
    return [Edit(tasks.TASKS, key) for key, task in running if tasks.repeat(task.steps, quotes)]


FEATURE = Feature(
    collections=(tasks.TASKS, calibration.JUDGEMENTS, calibration.TALLIES),
    state={"development": Fate(OnErase.RESET, exported=True), "outcomes": Fate(OnErase.RESET, exported=True)},
    quoting=_quoting_tasks,
)
