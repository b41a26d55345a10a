"""One interface over the default embedder and those of LangChain, LlamaIndex and Chroma."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from wdma_core.errors import InvalidInputError, ModelError
from wdma_core.models.minilm import FOLDER_VARIABLE, MiniLM
from wdma_core.records.base import Vectors


class Embedder(Protocol):
    """Turns text into float32 vectors of length one."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one row per text."""

    def embed_query(self, text: str) -> Vectors:
        """Return the vector of a question."""


def default_embedder() -> Embedder:
    """Return the process's one MiniLM."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return _minilm(Path(folder) if folder else None)


def as_embedder(model: Any) -> Embedder:
    """Accept whatever `embedder=` may be."""
    if model is None:
        return default_embedder()
    if isinstance(model, str | os.PathLike):
        return _minilm(Path(model).expanduser().resolve())
    if isinstance(model, MiniLM):
        return model
    if hasattr(model, "embed_documents"):  # LangChain
        return _Foreign(model, model.embed_documents, model.embed_query)
    if hasattr(model, "get_text_embedding_batch"):  # LlamaIndex
        return _Foreign(model, model.get_text_embedding_batch, model.get_query_embedding)
    if callable(model) and not isinstance(model, type):  # Chroma, or a plain function
        for_queries = getattr(model, "embed_query", model)
        return _Foreign(model, model, lambda text: for_queries([text])[0])
    raise InvalidInputError(
        f"embedder= cannot be a {type(model).__name__}. Pass a LangChain, LlamaIndex or Chroma embedder, "
        "a function from a list of texts to a list of vectors, or the folder of an ONNX model."
    )


@cache
def _minilm(folder: Path | None) -> MiniLM:
    return MiniLM(folder)


class _Foreign:
    def __init__(self, model: Any, for_texts: Callable[[list[str]], Any], for_query: Callable[[str], Any]) -> None:
        self.name = getattr(model, "__name__", type(model).__name__)
        self._for_texts = for_texts
        self._for_query = for_query

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._checked(lambda: self._for_texts(list(texts)), len(texts))

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self._checked(lambda: [self._for_query(text)], 1)[0]
        return vector

    def _checked(self, call: Callable[[], Any], count: int) -> Vectors:
        try:
            rows = np.array(call(), dtype=np.float32)
        except Exception as error:
            raise ModelError(f"The embedder {self.name} failed: {type(error).__name__}: {error}") from error
        if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
            raise ModelError(
                f"The embedder {self.name} must return one vector of finite numbers per text; "
                f"for {count} texts it returned shape {rows.shape}."
            )
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows
