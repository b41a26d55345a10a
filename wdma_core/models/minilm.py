"""The default embedder: all-MiniLM-L6-v2, as int8, on onnxruntime."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wdma_core.errors import ModelError
from wdma_core.records.base import Vectors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "WDMA_MODEL_DIR"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4096

# A session inherited through fork has lost its threads, and destroying it would wait for them.
_inherited: list["_Model"] = []


class MiniLM:
    """Loads on first use, from `folder` or from the Hugging Face cache, downloading once if it must."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._models: dict[int, _Model] = {}
        self._locks: dict[int, threading.Lock] = {}
        self.name = REPOSITORY if folder is None else f"the ONNX model in {folder.name}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit row per text."""
        model = self._model()
        # One text a run: int8 scales are set per batch, so batching would let texts change each other.
        return np.array([model.embed(text) for text in texts], dtype=np.float32)

    def embed_query(self, text: str) -> Vectors:
        """Return the unit vector of a question."""
        return self._model().embed(text)

    def _model(self) -> "_Model":
        process = os.getpid()
        if process not in self._models:
            with self._locks.setdefault(process, threading.Lock()):
                if process not in self._models:
                    _inherited.extend(self._models.values())
                    files = _files_in(self._folder) if self._folder else (_fetch(_TOKENIZER), _fetch(_WEIGHTS[0]))
                    self._models[process] = _Model(*files)
        return self._models[process]


class _Model:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(4, _cores())
        options.log_severity_level = 3
        # Idle threads would otherwise spin on a core that the host's agent needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._tokenizer = _load_tokenizer(tokenizer)
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain Exception subclasses from native code
            raise ModelError(
                f"The embedding model at {weights} could not be loaded ({error}). Delete it and fetch it again."
            ) from error
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    def embed(self, text: str) -> Vectors:
        ids = self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids
        if len(ids) > _MAX_TOKENS:
            ids = [*ids[: _MAX_TOKENS - 1], ids[-1]]
        tokens = np.array([ids], dtype=np.int64)
        feed = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        pooled: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0].sum(axis=0)
        return pooled / np.float32(np.linalg.norm(pooled))


def _cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    # 0.23 and 1.x switch padding off in different ways, but both read it from the file.
    settings = json.loads(path.read_text(encoding="utf-8")) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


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

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # the hub's errors have no common base across its versions
        raise ModelError(
            f"The embedding model could not be downloaded ({type(error).__name__}). Check the connection to "
            f"huggingface.co, or copy {_TOKENIZER} and {_WEIGHTS[0]} from https://huggingface.co/{REPOSITORY} "
            f"into a folder and set {FOLDER_VARIABLE} to it."
        ) from error
