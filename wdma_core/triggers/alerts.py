"""Alerts, each of which goes into one context and is then deleted."""

from collections.abc import Sequence

from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.enums import Form
from wdma_core.records.memory import Record
from wdma_core.records.query import Found

_MOST_ALERTS = 32


def proposals(work: Work) -> list[Found]:
    """Return the alerts that wait for this handle's agent."""
    waiting = neighbours.holding(work, keys.ALERT, _MOST_ALERTS)
    return [Found(alert, 1.0, strong=True, reserved=True) for alert in waiting if alert.agent == work.scope.agent]


def use_up(work: Work, shown: Sequence[Record]) -> None:
    """Delete the alerts among the records of a context."""
    if alerts := work.visible(record.id for record in shown if record.form is Form.ALERT):
        work.tx.memories.delete(list(alerts.values()))
