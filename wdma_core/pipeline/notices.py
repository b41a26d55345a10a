"""Say once that a store is getting languages which its embedder cannot read."""

import logging
from collections.abc import Iterable

from wdma_core.kernel.runtime import Runtime
from wdma_core.records.enums import Source
from wdma_core.records.memory import Draft
from wdma_core.text.languages import is_foreign

logger = logging.getLogger(__name__)

_FEWEST, _LEAST_SHARE = 5, 0.1


class _Tally:
    messages = foreign = 0
    is_told = False


def note_languages(runtime: Runtime, drafts: Iterable[Draft]) -> None:
    """Count the users' messages to a store with the default embedder."""
    tally = runtime.shared(_Tally)
    if tally.is_told or not runtime.identity.is_default:
        return
    for draft in (each for each in drafts if each.source is Source.USER):
        tally.messages += 1
        tally.foreign += is_foreign(draft.text)
    if tally.foreign >= max(_FEWEST, _LEAST_SHARE * tally.messages):
        tally.is_told = True
        logger.warning(
            "This store keeps getting messages that are not in English. Its embedder finds those poorly, and they are "
            'never revised. Run `wdma reindex --embedder multilingual`, then open it with embedder="multilingual".'
        )
