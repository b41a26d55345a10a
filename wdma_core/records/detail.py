"""What a derived memory keeps beside its text. The keys are part of the store's format."""

from typing import Annotated

from pydantic import PlainSerializer
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from wdma_core.records.lessons import Rule
from wdma_core.records.revision import Span


class Detail(TypedDict, total=False):
    """Each form of memory has its own keys."""

    rule: Annotated[Rule, PlainSerializer(lambda rule: rule.model_dump(mode="json"))]
    """What a lesson says. It is stored in full, defaults included."""
    seen: int
    """How many recoveries, or for a pooled lesson how many users, taught it."""
    pooled: bool
    vetted: bool
    """Whether a lesson was known, from the whole error, to lead round no control when it was learned."""
    days: int
    """On how many days the matter of a rule had come up."""
    room: int
    """The most characters that a summary may have."""
    consequence: float
    """The highest of any sentence that a summary quotes."""
    by_llm: bool
    spans: tuple[Span, ...]
    """For a fact, the sentence of each of its sources. The first is its own, and any other lent it a name."""
    is_complete: bool
    """Whether the facts of that sentence can take its place."""
