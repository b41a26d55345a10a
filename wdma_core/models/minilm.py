"""The default embedder: all-MiniLM-L6-v2, as int8, on onnxruntime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wdma_core.errors import ModelError
from wdma_core.models.memo import memoised
from wdma_core.models.network import Network
from wdma_core.records.base import Vectors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Stored vectors and the shipped classifiers depend on these very weights."""
FOLDER_VARIABLE = "WDMA_MODEL_DIR"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4096


class MiniLM:
    """Loads on first use, from `folder` or from the Hugging Face cache, downloading once if it must."""

    def __init__(self, folder: Path | None = None) -> None:
        self._network = Network(
            lambda: _files_in(folder) if folder else (_fetch(_TOKENIZER), _fetch(_WEIGHTS[0])), threads=4
        )
        self.name = REPOSITORY if folder is None else f"the ONNX model in {folder.name}"
        self.sentence_vector = memoised(8192)(self.embed_query)
        """For sentences that are compared again and again."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit row per text."""
        return np.array([self.embed_query(text) for text in texts], dtype=np.float32)

    def embed_query(self, text: str) -> Vectors:
        """Return the unit vector of a question."""
        return pooled(self.token_vectors(text))

    def token_vectors(self, text: str) -> Vectors:
        """Return a row for each token of a text, of which its vector is the mean."""
        ids = self._network.tokens(text[:_MAX_CHARACTERS])
        if len(ids) > _MAX_TOKENS:
            ids = [*ids[: _MAX_TOKENS - 1], ids[-1]]
        rows: Vectors = self._network.run(ids)
        return rows


def pooled(token_vectors: Vectors) -> Vectors:
    """Return the unit vector of a text from those of its tokens."""
    total: Vectors = token_vectors.sum(axis=0)
    return total / np.float32(np.linalg.norm(total))


def _files_in(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise ModelError(
            f"{folder} holds no embedding model. It needs {_TOKENIZER} and {_WEIGHTS[0]} "
            f"from https://huggingface.co/{REPOSITORY}."
        )
    return folder / _TOKENIZER, weights


def _fetch(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # the hub's errors have no common base across its versions
        raise ModelError(
            f"The embedding model could not be downloaded ({type(error).__name__}). Check the connection to "
            f"huggingface.co, or copy {_TOKENIZER} and {_WEIGHTS[0]} from https://huggingface.co/{REPOSITORY} "
            f"into a folder and set {FOLDER_VARIABLE} to it."
        ) from error
