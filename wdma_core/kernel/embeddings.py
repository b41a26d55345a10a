"""The vectors that one call has needed so far, so that its classifiers and its search share them."""

from collections.abc import Iterable, Mapping
from functools import cache

from wdma_core.kernel.runtime import Runtime
from wdma_core.models.minilm import pooled
from wdma_core.records.base import Vectors


class Embeddings:
    """Embeds each text once."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._default = runtime.reader
        self._vectors: dict[str, Vectors] = {}
        self.token_vectors = cache(self._token_vectors) if self._default else None
        """None for an embedder that the shipped classifiers were not fitted to."""

    def of_all(self, texts: Iterable[str]) -> Mapping[str, Vectors]:
        """Return the vectors of texts, with one call to the embedder for those that are new."""
        wanted = list(dict.fromkeys(texts))
        new = [text for text in wanted if text not in self._vectors]
        self._vectors |= zip(new, self._runtime.embed(new), strict=True)
        return {text: self._vectors[text] for text in wanted}

    def of_query(self, text: str) -> Vectors:
        """Return the vector of a question, which for the default embedder is that of any other text."""
        return pooled(self.token_vectors(text)) if self.token_vectors else self._runtime.embed_query(text)

    def _token_vectors(self, text: str) -> Vectors:
        assert self._default
        rows = self._default.token_vectors(text)
        self._vectors[text] = pooled(rows)
        return rows
