"""One interface over the default embedder and those of LangChain, LlamaIndex and Chroma."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from wdma_core.errors import InvalidInputError, ModelError
from wdma_core.models.minilm import FOLDER_VARIABLE, MiniLM
from wdma_core.process.batches import Batches
from wdma_core.process.deadlines import within
from wdma_core.records.base import Vectors

_LARGEST_BATCH = 128
_TEXTS_PER_TIMEOUT = 32


class Embedder(Protocol):
    """Turns text into vectors, which nothing may use before `checked_vectors` has seen them."""

    name: str

    def embed(self, texts: Sequence[str]) -> Any:
        """Return one row per text."""

    def embed_query(self, text: str) -> Any:
        """Return the vector of a question."""


def default_embedder() -> MiniLM:
    """Return the process's one MiniLM."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return _minilm(Path(folder) if folder else None)


def as_embedder(model: Any, seconds: float) -> Embedder:
    """Accept whatever `embedder=` may be. The caller's own code gets `seconds` to answer."""
    if model is None:
        return default_embedder()
    if isinstance(model, str | os.PathLike):
        return _minilm(Path(model).expanduser().resolve())
    if isinstance(model, MiniLM):
        return model
    if hasattr(model, "embed_documents"):  # LangChain
        return _Foreign(model, model.embed_documents, model.embed_query, seconds)
    if hasattr(model, "get_text_embedding_batch"):  # LlamaIndex
        return _Foreign(model, model.get_text_embedding_batch, model.get_query_embedding, seconds)
    if callable(model) and not isinstance(model, type):  # Chroma, or a plain function
        for_queries = getattr(model, "embed_query", model)
        return _Foreign(model, model, lambda text: for_queries([text])[0], seconds)
    raise InvalidInputError(
        f"embedder= cannot be a {type(model).__name__}. Pass a LangChain, LlamaIndex or Chroma embedder, "
        "a function from a list of texts to a list of vectors, or the folder of an ONNX model."
    )


@cache
def _minilm(folder: Path | None) -> MiniLM:
    return MiniLM(folder)


def checked_vectors(name: str, answer: Any, count: int, dimension: int | None) -> Vectors:
    """Return an embedder's answer as unit rows. Every vector that is stored or searched with comes through here."""
    try:
        rows = np.array(answer, dtype=np.float32)
    except (TypeError, ValueError):
        rows = np.zeros(0, np.float32)
    if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
        raise ModelError(
            f"The embedder {name} must return one vector of finite numbers per text; "
            f"for {count} texts it returned shape {rows.shape}."
        )
    if dimension not in (None, rows.shape[1]):
        raise ModelError(f"The embedder {name} returned {rows.shape[1]} dimensions, not {dimension}.")
    units: Vectors = rows / np.maximum(np.linalg.norm(rows.astype(float), axis=1, keepdims=True), 1e-30)
    return units.astype(np.float32)


def vectors_from(embedder: Embedder, texts: Sequence[str], dimension: int | None = None) -> Vectors:
    """Return the checked vectors of one or more texts."""
    return checked_vectors(embedder.name, embedder.embed(texts), len(texts), dimension)


class _Foreign:
    def __init__(
        self, model: Any, for_texts: Callable[[list[str]], Any], for_query: Callable[[str], Any], seconds: float
    ) -> None:
        self.name = getattr(model, "__name__", type(model).__name__)
        self._for_texts, self._for_query = for_texts, for_query
        self._seconds, self._batches = seconds, Batches(_LARGEST_BATCH)

    def embed(self, texts: Sequence[str]) -> Any:
        with self._failing_clearly():
            return [row for rows in self._batches.map(self._embed_batch, texts) for row in rows]

    def embed_query(self, text: str) -> Any:
        with self._failing_clearly():
            return within(self._seconds, lambda: self._for_query(text))

    def _embed_batch(self, texts: Sequence[str]) -> Any:
        return within(self._seconds * math.ceil(len(texts) / _TEXTS_PER_TIMEOUT), lambda: self._for_texts(list(texts)))

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(f"The embedder {self.name} failed: {type(error).__name__}: {error}") from error
