"""What lessons and playbooks store, and what upkeep, erasure and export do with it."""

from wdma_core.feedback import tasks
from wdma_core.kernel.feature import Edit, Feature
from wdma_core.kernel.work import Work
from wdma_core.lessons.courses import COURSES
from wdma_core.lessons.episodes import EPISODES
from wdma_core.lessons.playbooks import SEQUENCES
from wdma_core.lessons.pooling import POOL
from wdma_core.lessons.tool_records import TOOLS
from wdma_core.text.quotes import Quotes


def _quoting_episodes(work: Work, quotes: Quotes) -> list[Edit]:
    return [
        Edit(EPISODES, key)
        for key, episode in work.tx.documents.scan(EPISODES).items()
        if tasks.repeat((*episode.steps, *(episode.recovery.steps if episode.recovery else ())), quotes)
    ]


FEATURE = Feature(collections=(EPISODES, SEQUENCES, POOL, TOOLS, COURSES), quoting=_quoting_episodes)
