"""Remember a model's latest answers, under digests, so that no text is kept."""

import hashlib
import json
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from wdma_core.models.network import ProcessLock
from wdma_core.process import deferring

Texts = ParamSpec("Texts")
Answer = TypeVar("Answer")


def memoised(
    size: int, meanwhile: Any = deferring.NoStandIn.STOP
) -> Callable[[Callable[Texts, Answer]], Callable[Texts, Answer]]:
    """Cache a function of some texts. Within a transaction a new answer is deferred, and `meanwhile` stands in."""

    def decorate(function: Callable[Texts, Answer]) -> Callable[Texts, Answer]:
        known, lock = LRUCache[bytes, Answer](size), ProcessLock()

        def fetch(key: bytes, call: Callable[[], Answer]) -> Answer:
            answer = call()
            with lock:
                known[key] = answer
            return answer

        @wraps(function)
        def answer(*texts: Texts.args, **named: Texts.kwargs) -> Answer:
            key = _key(texts, named)
            with lock:
                if key in known:
                    return known[key]
            call = partial(function, *texts, **named)
            found: Answer = deferring.ask((function, key), partial(fetch, key, call), meanwhile)
            return found

        return answer

    return decorate


def _key(*arguments: object) -> bytes:
    return hashlib.blake2b(json.dumps(arguments).encode(), digest_size=16).digest()
