"""Recognise an embedder by what it does, since two models can share a name and a dimension."""

from functools import cached_property
from pathlib import Path

import numpy as np

from wdma_core.models.embedder import Embedder, vectors_from
from wdma_core.models.minilm import REPOSITORY, MiniLM
from wdma_core.records.base import Frozen, Vectors

_UNRELATED_ENGLISH = (
    "The ferry leaves the harbour at dawn.",
    "Compound interest grows slowly at first.",
    "She pruned the roses behind the shed.",
    "This compiler rejects unused variables.",
)
_UNRELATED_OTHER_SCRIPTS = (
    ("渡轮在黎明时分离开港口。", "复利一开始增长得很慢。"),
    ("Паром отходит из гавани на рассвете.", "Сложные проценты сначала растут медленно."),
    ("フェリーは夜明けに港を出ます。", "このコンパイラは未使用の変数を拒否します。"),
)
_DEFAULT_PROBE = Path(__file__).with_name("minilm.npy")  # what the default model makes of the first sentence
_SAME_MODEL = 0.97  # leaves room for another processor's rounding, or for int8 against float32
_USUAL_BASELINE = 0.1


class EmbedderIdentity(Frozen):
    """What a store records of the embedder that built it."""

    name: str
    probe: tuple[float, ...]
    """The vector of a fixed sentence."""
    baseline: float
    """How much higher than usual this model scores unrelated English sentences."""
    other_script_baseline: float
    """The same for other scripts, which all look alike to an English model."""

    @classmethod
    def of(cls, embedder: Embedder) -> "EmbedderIdentity":
        """Measure an embedder."""
        count = len(_UNRELATED_ENGLISH)
        rows = vectors_from(
            embedder, [*_UNRELATED_ENGLISH, *(text for pair in _UNRELATED_OTHER_SCRIPTS for text in pair)]
        )
        english = (rows[:count] @ rows[:count].T)[np.triu_indices(count, 1)].mean()
        others = (rows[count::2] * rows[count + 1 :: 2]).sum(axis=1).max()
        return cls(
            name=embedder.name,
            probe=tuple(rows[0].tolist()),
            baseline=float(np.clip(english - _USUAL_BASELINE, 0, 0.95)),
            other_script_baseline=float(np.clip(others, 0, 0.95)),
        )

    @property
    def dimension(self) -> int:
        """The length of each vector."""
        return len(self.probe)

    @cached_property
    def is_default(self) -> bool:
        """Whether its vectors are those of the default model, wherever that was loaded from and under whatever name."""
        return self._is_near(np.load(_DEFAULT_PROBE))

    def matches(self, embedder: Embedder) -> bool:
        """Tell whether `embedder` puts text in the same space. The pinned download is known without loading it."""
        if isinstance(embedder, MiniLM) and embedder.name == REPOSITORY:
            return self.is_default
        return self._is_near(vectors_from(embedder, _UNRELATED_ENGLISH[:1])[0])

    def _is_near(self, probe: Vectors) -> bool:
        return len(probe) == self.dimension and float(probe @ np.array(self.probe)) >= _SAME_MODEL
