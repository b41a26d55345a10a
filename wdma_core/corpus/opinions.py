"""What callers have said of documents, kept under a digest of each text."""

from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Feedback
from wdma_core.storage.documents import Collection


class Opinion(Frozen):
    """What callers have said of one document."""

    events: tuple[Feedback, ...] = ()
    released: bool = False


OPINIONS = Collection("opinions", Opinion)
_MOST_EVENTS = 50


def note(work: Work, text: str, event: Feedback | None) -> None:
    """Keep feedback about a text or, with None, that it was reviewed and is safe."""
    key = key_of(work, text)
    opinion = work.tx.documents.get(OPINIONS, key) or Opinion()
    opinion = opinion.but(events=(*opinion.events, event)[-_MOST_EVENTS:]) if event else Opinion(released=True)
    work.tx.name_owner(work.scope.owner)
    work.tx.documents.put(OPINIONS, key, opinion)
    work.trace("feedback" if event else "release", document=key[:12], feedback=event)


def key_of(work: Work, text: str) -> str:
    """Return the key of a text, whatever its case and spacing."""
    return work.runtime.ledger.digest(*work.scope.owner, " ".join(text.casefold().split()))
