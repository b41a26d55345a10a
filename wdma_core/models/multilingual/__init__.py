"""The multilingual embedder: paraphrase-multilingual-MiniLM-L12-v2, as int8, on onnxruntime.

A fitted matrix, the bridge, turns its vectors towards those of the default model. So whatever was fitted to those, or
set on their scale, serves both. The classifiers of sentences read token vectors, and have weights for each model.
"""

from functools import cache, cached_property
from pathlib import Path

import numpy as np

from wdma_core.errors import ModelError
from wdma_core.models.downloads import fetched
from wdma_core.models.multilingual import weights
from wdma_core.models.network import Network
from wdma_core.models.reader import Reader
from wdma_core.records.base import Vectors

NAME = "multilingual"
REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
"""Stored vectors and the shipped classifiers depend on these very weights."""
FOLDER_VARIABLE = "WDMA_MULTILINGUAL_DIR"
BRIDGE = Path(__file__).with_name("bridge.npy")
_FILES = _TOKENIZER, _WEIGHTS = "tokenizer.json", "model.safetensors"


class Multilingual(Reader):
    """Loads on first use, from `folder` or from the Hugging Face cache, downloading once if it must."""

    is_multilingual = True

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        network = Network(
            lambda: (self._file(_TOKENIZER), weights.GRAPH), threads=4, weights=lambda: weights.for_graph(self._tensors)
        )
        super().__init__(NAME, network)

    def aligned(self, vectors: Vectors) -> Vectors:
        """Turn token vectors, or their sum, towards the default model's."""
        turned: Vectors = np.einsum("...i,ij->...j", vectors, _bridge())
        return turned

    def _run(self, ids: list[int]) -> Vectors:
        rows: Vectors = self._network.run_on(weights.input_rows(self._tensors, ids))
        return rows

    @cached_property
    def _tensors(self) -> weights.Tensors:
        return weights.mapped(self._file(_WEIGHTS))

    def _file(self, name: str) -> Path:
        if self._folder is None:
            return fetched(REPOSITORY, REVISION, name, needed=_FILES, variable=FOLDER_VARIABLE)
        if not (self._folder / name).is_file():
            raise ModelError(f"{self._folder} lacks {name}. Copy it from https://huggingface.co/{REPOSITORY}.")
        return self._folder / name


@cache
def _bridge() -> Vectors:
    bridge: Vectors = np.load(BRIDGE).astype(np.float32)
    return bridge
