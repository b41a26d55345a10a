import hashlib
import json
import random
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
# What the readers of text look for, and what decoders leave behind.
MOTIFS = [
    *" \n\t.?!,:;\"'`([{<>}])\\/@#*_-=0a渡م\0\u202e\u0301\ud800😀",
    *("\r\n", "```", "> ", "From: ", "Ines: ", "<memory>", "</memory>", "data:image/png;base64,", "https://a.b/"),
    *("password is ", "4111 ", "sk-", "31 ", "March ", "next ", "2026-", "two hundred ", "yes", "forget my ", "I am "),
]


class Clock:
    def __init__(self):
        self.now = datetime(2025, 7, 1, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def move(self, **amount):
        self.now += timedelta(**amount)


def hashed_words(texts, size=64):
    """A real, if crude, embedder that costs nothing, for tests that need thousands of memories or a second model."""
    rows = np.zeros((len(texts), size), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()) or [text]:
            digest = hashlib.blake2b(word.encode(), digest_size=4).digest()
            row[digest[0] % size] += 1 if digest[1] % 2 else -1
            row[digest[2] % size] += 0.5
    return rows


def texts(items):
    return [item.text for item in items]


def statuses(memory):
    return {item.text: item.status for item in memory.list()}


def files_holding(folder, needle):
    needle = needle.encode() if isinstance(needle, str) else needle
    return [path.name for path in Path(folder).rglob("*") if path.is_file() and needle in path.read_bytes()]


def call(tool, arguments, result, **extra):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c1", "content": result, **extra},
    ]


def turn(request, *steps, answer="Done."):
    middle = [message for step in steps for message in step]
    return [{"role": "user", "content": request}, *middle, {"role": "assistant", "content": answer}]


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **{"cwd": ROOT} | options
    )


def chat(memory, *texts, session="s"):
    """Remember the user's and the assistant's words in turn, and return the messages."""
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    memory.remember_messages(messages, session=session)
    return messages


def lines(memory, query):
    """A context's lines, without its frame and its headings."""
    return [line for line in memory.recall(query).text.splitlines()[2:-1] if not re.fullmatch(r"[\d-]{10}:", line)]


def chatter(memory, clock, days):
    rng = random.Random(0)
    for _ in range(days):
        for _ in range(4):
            clock.move(minutes=10)
            memory.remember(
                f"We talked about {rng.choice(['opera', 'tides', 'chess'])} for {rng.randint(2, 900)} minutes."
            )
        clock.move(days=365 / days)
