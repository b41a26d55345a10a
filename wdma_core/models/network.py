"""A small transformer on onnxruntime, with its tokenizer."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wdma_core.errors import ModelError

_Weights = Callable[[], Iterable[tuple[str, Any]]]


class _Loaded(NamedTuple):
    tokenizer: Any
    session: Any
    inputs: list[str]


# A session inherited through fork has lost its threads, and destroying it would wait for them.
_inherited: list[_Loaded] = []


class ProcessLock:
    """A lock that a forked child finds free, whichever thread held it."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def __enter__(self) -> None:
        self._locks.setdefault(os.getpid(), threading.Lock()).acquire()

    def __exit__(self, *_: object) -> None:
        self._locks[os.getpid()].release()


class Network:
    """Loads on first use in each process. `files` returns the paths of the tokenizer and the graph.

    `weights` yields, by name, the arrays that the graph does not hold itself.
    """

    def __init__(self, files: Callable[[], tuple[Path, Path]], *, threads: int, weights: _Weights = tuple) -> None:
        self._files, self._weights = files, weights
        self._threads = threads
        self._by_process: dict[int, _Loaded] = {}
        self._loading = ProcessLock()

    def tokens(self, text: str) -> list[int]:
        """Return the ids of a text's tokens, between the marks of its start and its end."""
        return list(self._loaded().tokenizer.encode(text).ids)

    def run(self, ids: Sequence[int]) -> Any:
        """Return the first output for one input. Int8 scales are set per batch, so batching would mix inputs."""
        _, session, inputs = self._loaded()
        tokens = np.array([ids], np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return session.run(None, {name: feed[name] for name in inputs})[0][0]

    def run_on(self, rows: Any) -> Any:
        """Do the same for a graph that takes a row for each token."""
        _, session, inputs = self._loaded()
        return session.run(None, {inputs[0]: rows[None]})[0][0]

    def _loaded(self) -> _Loaded:
        process = os.getpid()
        if process not in self._by_process:
            with self._loading:
                if process not in self._by_process:
                    _inherited.extend(self._by_process.values())
                    self._by_process[process] = _load(*self._files(), self._weights, self._threads)
        return self._by_process[process]


def _load(tokenizer: Path, graph: Path, weights: _Weights, threads: int) -> _Loaded:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(threads, _cores())
    options.log_severity_level = 3
    # Threads that spin between steps save a quarter of a short run, and make it far slower when the cores are shared.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    given = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in weights()}
    try:
        if given:  # the session copies them
            options.add_external_initializers(list(given), list(given.values()))
        session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        return _Loaded(_load_tokenizer(tokenizer), session, [declared.name for declared in session.get_inputs()])
    except Exception as error:  # both libraries raise plain Exception subclasses from native code
        raise ModelError(
            f"The model at {graph} could not be loaded ({error}). Delete it and fetch it again."
        ) from error


def _cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    # 0.23 and 1.x switch padding off in different ways, but both read it from the file.
    settings = json.loads(path.read_text(encoding="utf-8")) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
