"""Governed long-term memory for agents. Start with `MemoryStore.open`."""

from wdma_core.api.chat import Chat
from wdma_core.api.corpus import Corpus
from wdma_core.api.memory import Memory
from wdma_core.api.store import MemoryStore
from wdma_core.api.values import Values
from wdma_core.errors import (
    IncompatibleStoreError,
    IncompleteWriteError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StorageError,
    WdmaError,
)
from wdma_core.policy import Policy
from wdma_core.records.audit import Fault, Stats, Trace, TracedDecision, Verification
from wdma_core.records.calibration import Bin, CalibrationReport, Group, Reliability
from wdma_core.records.consent import Consent
from wdma_core.records.enums import Decision, Feedback, Form, Kind, Source, Status
from wdma_core.records.learning import Experience
from wdma_core.records.lessons import Lesson, Playbook
from wdma_core.records.results import (
    ChatUpdate,
    Context,
    ForgetRequest,
    Item,
    Receipt,
    Screened,
    Screening,
    Shown,
    StoredMemory,
    UpkeepReport,
    Value,
)
from wdma_core.records.retention import Critical, DecayClass, Expectation, Heat, Period, Regime, Tier, Zone
from wdma_core.records.speech import Voice
from wdma_core.records.tools import ToolResult
from wdma_core.records.training import TrainingRecord, TrainingTier
from wdma_core.records.triggers import Action, Condition, Firing, Trigger, Verb

__all__ = [
    "Action",
    "Bin",
    "CalibrationReport",
    "Chat",
    "ChatUpdate",
    "Condition",
    "Consent",
    "Context",
    "Corpus",
    "Critical",
    "DecayClass",
    "Decision",
    "Expectation",
    "Experience",
    "Fault",
    "Feedback",
    "Firing",
    "ForgetRequest",
    "Form",
    "Group",
    "Heat",
    "IncompatibleStoreError",
    "IncompleteWriteError",
    "InvalidInputError",
    "Item",
    "Kind",
    "Lesson",
    "Memory",
    "MemoryStore",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Period",
    "Playbook",
    "Policy",
    "Receipt",
    "Regime",
    "Reliability",
    "Screened",
    "Screening",
    "Shown",
    "Source",
    "Stats",
    "Status",
    "StorageError",
    "StoredMemory",
    "Tier",
    "ToolResult",
    "Trace",
    "TracedDecision",
    "TrainingRecord",
    "TrainingTier",
    "Trigger",
    "UpkeepReport",
    "Value",
    "Values",
    "Verb",
    "Verification",
    "Voice",
    "WdmaError",
    "Zone",
]
