"""What the built-in models have in common. They embed, and their token vectors are what the classifiers read."""

from collections.abc import Sequence

import numpy as np

from wdma_core.models.memo import memoised
from wdma_core.models.network import Network
from wdma_core.process.caches import short_text_cache
from wdma_core.records.base import Vectors

_DIMENSION = 384
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4096
_RECENT_TEXTS = 128


class Reader:
    """A transformer that runs in this process."""

    is_multilingual = False

    def __init__(self, name: str, network: Network) -> None:
        self.name, self._network = name, network
        self.sentence_vector = memoised(8192, meanwhile=np.zeros(_DIMENSION, np.float32))(self.embed_query)
        """For sentences that are compared again and again."""
        self.token_vectors = short_text_cache(_RECENT_TEXTS)(self._token_vectors)
        """Return a row for each token of a text. A turn stores, judges and recalls by one text, which is run once."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit row per text."""
        return np.array([self.embed_query(text) for text in texts], dtype=np.float32)

    def embed_query(self, text: str) -> Vectors:
        """Return the unit vector of a question."""
        return self.pooled(self.token_vectors(text))

    def pooled(self, token_vectors: Vectors) -> Vectors:
        """Return the unit vector of a text from those of its tokens."""
        total = self.aligned(token_vectors.sum(axis=0))
        return total / np.float32(np.linalg.norm(total))

    def aligned(self, vectors: Vectors) -> Vectors:
        """Return token vectors, or their sum, in the default model's space."""
        return vectors

    def _token_vectors(self, text: str) -> Vectors:
        ids = self._network.tokens(text[:_MAX_CHARACTERS])
        rows = self._run([*ids[: _MAX_TOKENS - 1], ids[-1]] if len(ids) > _MAX_TOKENS else ids)
        rows.flags.writeable = False  # every caller gets this very array
        return rows

    def _run(self, ids: list[int]) -> Vectors:
        rows: Vectors = self._network.run(ids)
        return rows


class Reading:
    """A reader's work for one call, in which each text is run once."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.is_multilingual = reader, reader.is_multilingual
        self._tokens: dict[str, Vectors] = {}

    def has_read(self, text: str) -> bool:
        """Tell whether a text's vectors are at hand."""
        return text in self._tokens

    def tokens(self, text: str) -> Vectors:
        """Return a text's token vectors."""
        if text not in self._tokens:
            self._tokens[text] = self.reader.token_vectors(text)
        return self._tokens[text]

    def vector(self, text: str) -> Vectors:
        """Return a text's unit vector."""
        return self.reader.pooled(self.tokens(text))

    def aligned_tokens(self, text: str) -> Vectors:
        """Return a text's token vectors in the default model's space."""
        return self.reader.aligned(self.tokens(text))
