"""Every feature that stores anything, in the order in which their jobs and hooks run."""

from wdma_core.advice.feature import FEATURE as ADVICE
from wdma_core.chats.feature import FEATURE as CHATS
from wdma_core.conversation.feature import FEATURE as CONVERSATION
from wdma_core.corpus.feature import FEATURE as CORPUS
from wdma_core.feedback.feature import FEATURE as FEEDBACK
from wdma_core.kernel.own import FEATURE as KERNEL
from wdma_core.lessons.feature import FEATURE as LESSONS
from wdma_core.retention.feature import FEATURE as RETENTION
from wdma_core.revision.feature import FEATURE as REVISION
from wdma_core.triggers.feature import FEATURE as TRIGGERS
from wdma_core.turns.feature import FEATURE as TURNS
from wdma_core.values.feature import FEATURE as VALUES

FEATURES = (
    TRIGGERS,
    LESSONS,
    REVISION,
    ADVICE,
    RETENTION,
    FEEDBACK,
    CHATS,
    CONVERSATION,
    CORPUS,
    VALUES,
    KERNEL,
    TURNS,
)

COLLECTIONS = {each.name: (each, feature) for feature in FEATURES for each in feature.collections}
STATE = {name: fate for feature in FEATURES for name, fate in feature.state.items()}
JOBS = sorted((job for feature in FEATURES for job in feature.jobs), key=lambda job: job.stage)
