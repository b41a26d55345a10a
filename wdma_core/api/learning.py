"""The calls that show what was learned."""

from wdma_core.api.handle import Handle, twin
from wdma_core.feedback import calibration
from wdma_core.kernel import checks, neighbours
from wdma_core.kernel.work import reading, writing
from wdma_core.lessons import learning, playbooks, pooling
from wdma_core.pipeline.follow import Follower
from wdma_core.records import keys
from wdma_core.records.calibration import CalibrationReport
from wdma_core.records.lessons import Lesson, Playbook
from wdma_core.records.training import TrainingRecord, TrainingTier
from wdma_core.training import collection


class Learning(Handle):
    """Lessons, playbooks, calibration and training data."""

    def lessons(self) -> list[Lesson]:
        """Return what has been learned about tools, newest first, then what the project has pooled."""
        with reading(self._access) as work:
            own = neighbours.holding(work, keys.LESSON, learning.MOST_LESSONS)
            return [learning.presented(record) for record in (*own, *pooling.pooled(work)) if not record.hold]

    def playbooks(self) -> list[Playbook]:
        """Return the tool sequences that have been tried, the most successful first."""
        with reading(self._access) as work:
            found = [playbooks.presented(work, sequence) for sequence in playbooks.readable(work).values()]
        return sorted(found, key=lambda playbook: playbook.failures - playbook.successes)

    def report_task(self, succeeded: bool, *, session: str | None = None) -> bool:
        """Say how the latest task of a session ended, which counts for or against its playbook.

        Return False if the session has no task.
        """
        session = checks.label(session, "session") or self._access.scope.session
        with writing(self._access) as work:
            return Follower(work, session).report(succeeded=checks.flag(succeeded, "succeeded"))

    def calibration(self) -> CalibrationReport:
        """Return how well confidence has matched outcomes. Printing it draws the reliability diagram."""
        with reading(self._access) as work:
            return calibration.report(calibration.judgements(work))

    def training_records(self, tier: str | None = None) -> list[TrainingRecord]:
        """Return the D0-D5 records, or those of one tier, oldest first."""
        with reading(self._access) as work:
            return collection.training_records(
                work, None if tier is None else checks.choice(tier, TrainingTier, "tier")
            )

    alessons = twin(lessons)
    aplaybooks = twin(playbooks)
    areport_task = twin(report_task)
    acalibration = twin(calibration)
    atraining_records = twin(training_records)
