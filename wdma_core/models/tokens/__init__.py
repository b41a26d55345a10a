"""Count tokens with tiktoken, from vocabularies that ship here, so that nothing is downloaded."""

import gzip
import threading
from base64 import b64decode
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from wdma_core.process.caches import worded_cache

TokenCounter = Callable[[str], int]

_LONGEST_CACHED = 400
_LONGEST_RUN = 2000  # tiktoken's time grows with the square of an unbroken run of characters
_loading = threading.Lock()


def token_counter(encoding: str) -> TokenCounter:
    """Return the function that counts a text's tokens in an encoding."""
    with _loading:
        return _counter(encoding)


@cache
def _counter(name: str) -> TokenCounter:
    import tiktoken

    pattern, *tokens = gzip.decompress((files(__name__) / f"{name}.txt.gz").read_bytes()).decode().splitlines()
    ranks = {b64decode(token): rank for rank, token in enumerate(tokens)}
    encode = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={}).encode_ordinary
    ranks.clear()  # tiktoken has copied them, and would keep these too

    @worded_cache(8192)
    def count_line(text: str) -> int:
        return len(encode(text))

    def count(text: str) -> int:
        if len(text) <= _LONGEST_CACHED:
            return count_line(text)
        if len(text) <= _LONGEST_RUN or max(map(len, text.split()), default=_LONGEST_RUN) < _LONGEST_RUN:
            return len(encode(text))
        return sum(len(encode(text[n : n + _LONGEST_RUN])) + 1 for n in range(0, len(text), _LONGEST_RUN))

    return count
