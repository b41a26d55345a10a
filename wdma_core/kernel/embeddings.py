"""The vectors that one call has needed so far, so that its classifiers and its search share them."""

from collections.abc import Iterable, Mapping

from wdma_core.kernel.runtime import Runtime
from wdma_core.models.reader import Reading
from wdma_core.records.base import Vectors


class Embeddings:
    """Embeds each text once."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._vectors: dict[str, Vectors] = {}
        self.reading = Reading(runtime.reader) if runtime.reader else None
        """What the classifiers read with, or None where they go by words alone."""
        self._own = self.reading if runtime.reader is runtime.embedder else None

    def of_all(self, texts: Iterable[str]) -> Mapping[str, Vectors]:
        """Return the vectors of texts, with one call to the embedder for those that are new."""
        wanted = list(dict.fromkeys(texts))
        if own := self._own:
            self._vectors |= {text: own.vector(text) for text in wanted if own.has_read(text)}
        new = [text for text in wanted if text not in self._vectors]
        self._vectors |= zip(new, self._runtime.embed(new), strict=True)
        return {text: self._vectors[text] for text in wanted}

    def of_query(self, text: str) -> Vectors:
        """Return the vector of a question, which for a built-in embedder is that of any other text."""
        return self._own.vector(text) if self._own else self._runtime.embed_query(text)

    def as_read(self, text: str, own: Vectors) -> Vectors | None:
        """Return a text's vector in the default model's space, given the store's `own` for it."""
        if self._runtime.has_default_vectors:
            return own
        return self.reading.vector(text) if self.reading else None
