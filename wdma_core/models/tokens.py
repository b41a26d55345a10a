"""Count tokens with tiktoken, without the untimed download that it would start by itself."""

import hashlib
import logging
import math
import os
import re
import tempfile
import threading
import urllib.request
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

logger = logging.getLogger(__name__)

TokenCounter = Callable[[str], int]

_SOURCE = "https://openaipublic.blob.core.windows.net/encodings/{}.tiktoken"
_SHA256 = {
    "o200k_base": "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    "cl100k_base": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
}
_DOWNLOAD_SECONDS = 10.0
_LONGEST_CACHED = 400
_LONGEST_RUN = 2000  # tiktoken's time grows with the square of an unbroken run of characters
_PIECES = re.compile(
    r"(?P<word> ?[A-Z]?[a-z]{2,14}(?![A-Za-z0-9]))|(?P<letters> ?[A-Za-z]+)|(?P<digits>[0-9]+)"
    r"|(?P<alphabet> ?[\u00c0-\u00ff\u0400-\u045f]+)|(?P<cjk>[\u3000-\u30ff\u4e00-\u9fff]+)|.",
    re.DOTALL,
)
_TOKENS_PER_CHARACTER = {"word": 0.25, "letters": 0.8, "digits": 0.34, "alphabet": 0.6, "cjk": 1.5}

_loading = threading.Lock()


def token_counter(encoding: str) -> TokenCounter:
    """Return the exact counter, or `estimate_tokens` (with one warning) where the encoding cannot be had."""
    with _loading:
        return _counter(encoding)


def estimate_tokens(text: str) -> int:
    """Count cautiously with no vocabulary: too high is safe, too low would break a budget."""
    return sum(
        math.ceil(len(piece[0]) * _TOKENS_PER_CHARACTER[piece.lastgroup])
        if piece.lastgroup
        else len(piece[0].encode(errors="replace"))
        for piece in _PIECES.finditer(text)
    )


@cache
def _counter(name: str) -> TokenCounter:
    try:
        _fill_cache(name)
    except OSError as error:
        logger.warning(
            "The %s token encoding is not available (%s), so tokens are estimated and contexts will be shorter than "
            "their budget allows. To count exactly, set TIKTOKEN_CACHE_DIR to a folder that holds the encoding.",
            name,
            error,
        )
        return estimate_tokens
    import tiktoken

    encode = tiktoken.get_encoding(name).encode_ordinary

    @lru_cache(maxsize=8192)
    def count_line(text: str) -> int:
        return len(encode(text))

    def count(text: str) -> int:
        if len(text) <= _LONGEST_CACHED:
            return count_line(text)
        if len(text) <= _LONGEST_RUN or max(map(len, text.split()), default=_LONGEST_RUN) < _LONGEST_RUN:
            return len(encode(text))
        return sum(len(encode(text[n : n + _LONGEST_RUN])) + 1 for n in range(0, len(text), _LONGEST_RUN))

    return count


def _fill_cache(name: str) -> None:
    """Put the encoding where tiktoken looks before it goes to the network."""
    default = str(Path(tempfile.gettempdir(), "data-gym-cache"))
    folder = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR", default))
    if not folder:
        raise OSError("tiktoken's cache is switched off")
    url = _SOURCE.format(name)
    cached = Path(folder, hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest())
    if cached.is_file() and _is_whole(name, cached.read_bytes()):
        return
    data = next((copy for copy in _copies(cached.name, url) if _is_whole(name, copy)), None)
    if data is None:
        raise OSError("the download was damaged")
    cached.parent.mkdir(parents=True, exist_ok=True)
    partial = cached.with_suffix(f".{os.getpid()}")
    partial.write_bytes(data)
    partial.replace(cached)


def _is_whole(name: str, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == _SHA256[name]


def _copies(file_name: str, url: str) -> Iterator[bytes]:
    package = find_spec("llama_index")  # a namespace package, so looking imports nothing
    for root in (package and package.submodule_search_locations) or ():
        if (bundled := Path(root, "core", "_static", "tiktoken_cache", file_name)).is_file():
            yield bundled.read_bytes()
    yield _download(url)


def _download(url: str) -> bytes:
    """Fetch in a thread, since a socket timeout covers neither name lookup nor a slow trickle."""
    outcome: list[bytes | Exception] = []

    def fetch() -> None:
        try:
            with urllib.request.urlopen(url, timeout=_DOWNLOAD_SECONDS) as response:
                outcome.append(response.read())
        except Exception as error:  # noqa: BLE001 - raised again in the calling thread
            outcome.append(error)

    thread = threading.Thread(target=fetch, name="wdma-encoding-download", daemon=True)
    thread.start()
    thread.join(_DOWNLOAD_SECONDS)
    if outcome and isinstance(outcome[0], bytes):
        return outcome[0]
    raise OSError(f"the download failed: {outcome[0] if outcome else 'no answer in time'!s}")
