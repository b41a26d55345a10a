"""What chats store, and what upkeep, erasure and export do with it."""

from collections import Counter

from wdma_core.chats import history, shown
from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, due_in, until_done

FEATURE = Feature(
    collections=(history.CHATS, shown.NOTES),
    state={"chat_edits": Fate(OnErase.KEEP)},
    jobs=(Job(until_done(lambda work: Counter(idle_chats=shown.drop_idle(work))), due_in(shown.NOTES)),),
    quoting=history.quoting,
    on_forget=lambda work, quotes: history.edit_unsaved(work, quotes.taken_from),
    on_erase=lambda work: history.edit_unsaved(work, lambda *_: None),
    after_deleting=history.note_edit,
)
