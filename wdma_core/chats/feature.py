"""What chats store, and what upkeep, erasure and export do with it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from wdma_core.chats import history, shown
from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, due_in, until_done
from wdma_core.kernel.work import Work
from wdma_core.text import echoes


def _take_out(work: Work, quoted: Sequence[echoes.Quoted]) -> None:
    history.edit(work, partial(echoes.without_quoted, quoted, work.policy.trust.echo_share))


FEATURE = Feature(
    collections=(history.CHATS, shown.NOTES),
    state={"chat_edits": Fate(OnErase.KEEP)},
    jobs=(Job(until_done(lambda work: Counter(idle_chats=shown.drop_idle(work))), due_in(shown.NOTES)),),
    on_forget=_take_out,
    on_erase=lambda work: work.runtime.shared(history.UnsavedChats).edit(work.scope.owner, lambda *_: None),
    after_deleting=history.note_edit,
)
