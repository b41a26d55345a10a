"""Fit the published weights of the multilingual model into the graph that ships without them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdma_core.errors import ModelError

GRAPH = Path(__file__).with_name("graph.onnx")
_LARGEST = 63  # with all eight bits, sums overflow on processors without VNNI

Tensors = Mapping[str, NDArray[Any]]


def mapped(path: Path) -> Tensors:
    """Map a safetensors file into memory. Four fifths of it are the rows of words, and few of those are ever read."""
    try:
        data = np.asarray(np.memmap(path, np.uint8, mode="r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        return {
            name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
            for name, entry in json.loads(data[8:start].tobytes()).items()
            if entry.get("dtype") == "F32"
        }
    except (OSError, ValueError) as error:
        raise ModelError(f"The model at {path} could not be loaded ({error}). Delete it and fetch it again.") from error


def for_graph(tensors: Tensors) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the graph's weights, with each matrix as int8 and a scale for each of its columns."""
    for name, tensor in tensors.items():
        if name.startswith("encoder.") and tensor.ndim == 2:
            scale = np.abs(tensor).max(axis=1) / np.float32(_LARGEST)
            yield name, np.ascontiguousarray(np.rint(tensor / scale[:, None]).astype(np.int8).T)
            yield f"{name.removesuffix('weight')}scale", scale
        elif name.startswith(("encoder.", "embeddings.LayerNorm")):
            yield name, np.array(tensor)


def input_rows(tensors: Tensors, ids: list[int]) -> NDArray[np.float32]:
    """Return what the graph reads for some tokens."""
    words, places, types = (tensors[f"embeddings.{of}_embeddings.weight"] for of in ("word", "position", "token_type"))
    rows: NDArray[np.float32] = words[ids] + places[: len(ids)] + types[0]
    return rows
