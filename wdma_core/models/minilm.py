"""The default embedder: all-MiniLM-L6-v2, as int8, on onnxruntime."""

from pathlib import Path

from wdma_core.errors import ModelError
from wdma_core.models.downloads import fetched
from wdma_core.models.network import Network
from wdma_core.models.reader import Reader

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Stored vectors and the shipped classifiers depend on these very weights."""
FOLDER_VARIABLE = "WDMA_MODEL_DIR"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class MiniLM(Reader):
    """Loads on first use, from `folder` or from the Hugging Face cache, downloading once if it must."""

    def __init__(self, folder: Path | None = None) -> None:
        network = Network(lambda: _files_in(folder) if folder else default_files(), threads=4)
        super().__init__(REPOSITORY if folder is None else f"the ONNX model in {folder.name}", network)


def default_files() -> tuple[Path, Path]:
    """Return the tokenizer and the graph in the Hugging Face cache."""
    return _fetch(_TOKENIZER), _fetch(_WEIGHTS[0])


def weights_in(folder: Path) -> Path | None:
    """Return the ONNX model that a folder holds, if any."""
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def _files_in(folder: Path) -> tuple[Path, Path]:
    if (weights := weights_in(folder)) is None or not (folder / _TOKENIZER).is_file():
        raise ModelError(
            f"{folder} holds no embedding model. It needs {_TOKENIZER} and {_WEIGHTS[0]} "
            f"from https://huggingface.co/{REPOSITORY}."
        )
    return folder / _TOKENIZER, weights


def _fetch(name: str) -> Path:
    return fetched(REPOSITORY, REVISION, name, needed=(_TOKENIZER, _WEIGHTS[0]), variable=FOLDER_VARIABLE)
