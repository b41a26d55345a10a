"""Pack the thousands of passages of a book beforehand, so that its transaction has little to do but insert them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from wdma_core.records.memory import WORDED, Draft, Entry, Record
from wdma_core.storage import memories
from wdma_core.storage.contents import Packed

_ENDS = 32  # passages, which revision and the LLM may want to read


class Late(NamedTuple):
    """A passage that is too far into its text to be weighed by itself."""

    fields: dict[str, Any]
    words: Packed
    model: int
    """The position of an earlier one from which it differs only in its words, or else its own."""


def packed(draft: Draft, parts: Sequence[tuple[dict[str, Any], Entry]]) -> list[Late]:
    """Pack passages, given their fields and entries. The first of each voice, and the last of all, are models."""
    if not parts:
        return []
    blank = Record(id="", text="", metadata=draft.metadata, said=(draft.at,), recorded_at=draft.at)
    late, models, heard = [], dict[Hashable, int](), Counter[Hashable]()
    for n, (fields, entry) in enumerate(parts):
        model = models.setdefault(tuple(value for name, value in fields.items() if name not in WORDED), n)
        heard[voice := fields["speech"].voice] += 1
        is_at_an_end = heard[voice] <= _ENDS or n >= len(parts) - _ENDS
        late.append(Late(fields, memories.packed(blank.but(**fields), entry), n if is_at_an_end else model))
    return late
