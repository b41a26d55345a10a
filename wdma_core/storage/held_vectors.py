"""The vectors that a view holds, in blocks that are read when first needed and never changed."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from wdma_core.records.base import Vectors
from wdma_core.storage.contents import unpack_vector

BLOCK = 256
"""Packs are of this size too, so it is part of the store's format."""


class Stored(Protocol):
    """Where the vectors are read from."""

    def vectors(self, low: int, high: int) -> Iterable[tuple[int, bytes]]:
        """Walk the positions and packed vectors in a range."""

    def vector_blocks(self, firsts: Iterable[int]) -> Iterable[tuple[int, bytes]]:
        """Walk those of some blocks that can be read in one piece."""


class HeldVectors:
    """A copy shares the blocks, so it costs next to nothing."""

    def __init__(self, blocks: dict[int, Vectors] | None = None) -> None:
        self._blocks = blocks or {}

    def __len__(self) -> int:
        return BLOCK * len(self._blocks)

    def copy(self) -> "HeldVectors":
        """Return vectors that can be changed without changing these."""
        return HeldVectors(self._blocks.copy())

    def cosines(self, vector: Vectors, start: int, end: int, stored: Stored) -> Vectors:
        """Return the cosine of each position from `start` up to `end`. One that has no vector scores 0."""
        firsts = range(start - start % BLOCK, end, BLOCK)
        if missing := [first for first in firsts if first not in self._blocks and first + BLOCK <= end]:
            self._read_packed(missing, len(vector), stored)
        blocks = (self._block(first, end, len(vector), stored) for first in firsts)
        # A row at a time stays on this thread, where a matrix product would wake a pool that fights the embedder's.
        found: Vectors = np.concatenate([vector[:0], *(np.vecdot(block, vector) for block in blocks)])
        return found[start % BLOCK :]

    def drop(self, positions: Iterable[int]) -> None:
        """Let go of the blocks that hold some positions, and of those that would keep the same memory in use."""
        firsts, blocks = {position - position % BLOCK for position in positions}, self._blocks.copy()
        slabs = {id(blocks[first].base) for first in firsts if first in blocks and blocks[first].base is not None}
        for first in firsts.union(first for first in blocks if slabs and id(blocks[first].base) in slabs):
            self._blocks.pop(first, None)

    def drop_before(self, start: int) -> None:
        """Let go of the blocks that end before a position."""
        self.drop([first for first in self._blocks.copy() if first + BLOCK <= start])

    def _read_packed(self, firsts: list[int], dimension: int, stored: Stored) -> None:
        # The system provides one large array much faster than many small ones.
        slab = np.empty((len(firsts), BLOCK, dimension), np.float32)
        for block, (first, packed) in zip(slab, stored.vector_blocks(firsts), strict=False):
            if packed:
                _widen(packed, block)
                self._blocks[first] = block

    def _block(self, first: int, end: int, dimension: int, stored: Stored) -> Vectors:
        held, size = self._blocks.get(first, np.zeros((0, dimension), np.float32)), min(BLOCK, end - first)
        if len(held) < size:
            rows = {
                position - first: packed
                for position, packed in stored.vectors(first + len(held), first + size)
                if packed
            }
            held = np.concatenate([held, np.zeros((size - len(held), dimension), np.float32)])
            held[list(rows)] = unpack_vector(b"".join(rows.values())).reshape(-1, dimension)
            self._blocks[first] = held
        return held


def _widen(packed: bytes, block: Vectors) -> None:
    """Do what `unpack_vector` does, in about half the time, by moving the bits of each finite float16 into place."""
    bits = block.reshape(-1).view(np.int32)
    np.left_shift(np.frombuffer(packed, "<i2"), 13, out=bits, dtype=np.int32)
    bits &= ~0x7000_0000  # the copies of the sign
    block *= np.float32(2.0 ** (127 - 15))  # the two exponents' biases
