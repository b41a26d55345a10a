"""Model-written chat messages, requests and turns for the benchmarks that measure speed. It needs no WDMA."""

import random
import tomllib
from functools import cache

from benchmarks.relevance.histories import DATA, histories

_SET_ASIDE = 600


@cache
def _messages():
    texts = list(dict.fromkeys(row["text"] for history in histories() for row in history.rows))
    random.Random(0).shuffle(texts)
    return texts


def stored(count, seed):
    """Return what one user has said. Past the 3,000 or so that there are, a message is two of them."""
    rng, pool = random.Random(seed), _messages()[_SET_ASIDE:]
    found = dict.fromkeys(rng.sample(pool, min(count, len(pool))))
    while len(found) < count:
        found[" ".join(rng.sample(pool, 2))] = None
    return list(found)


def unseen():
    """Return messages that `stored` never gives."""
    return _messages()[:_SET_ASIDE]


def requests(count):
    """Return questions, tasks and small talk, as they come in a chat."""
    texts = dict.fromkeys(each.text.rpartition(">>")[2].strip() for history in histories() for each in history.requests)
    return random.Random(0).sample(list(texts), count)


def turns(count):
    """Return the chat's number, the user's message and the answer, for the turns of whole chats."""
    files = sorted((DATA / "conversations").glob("*.toml"))
    chats = [chat for path in files for chat in tomllib.loads(path.read_text(encoding="utf-8"))["chat"]]
    random.Random(0).shuffle(chats)
    said = [
        (number, turn["user"], turn["assistant"])
        for number, chat in enumerate(chats)
        for session in chat["session"]
        for turn in session["turns"]
    ]
    return said[:count]
