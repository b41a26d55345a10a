"""The built-in models' outputs for training, kept on disk between runs."""

import sqlite3
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from wdma_core.conversation.classifier import LONGEST
from wdma_core.models.minilm import MiniLM
from wdma_core.models.multilingual import Multilingual

MULTILINGUAL, ENGLISH = Multilingual(), MiniLM()


@cache
def _database():
    database = sqlite3.connect(
        Path(tempfile.gettempdir()) / "wdma-vectors.db", timeout=60, isolation_level=None, check_same_thread=False
    )
    database.executescript(
        "pragma journal_mode=wal; pragma synchronous=off; create table if not exists kept(key primary key, rows)"
    )
    return database


def kept(key, compute):
    found = _database().execute("select rows from kept where key = ?", (key,)).fetchone()
    if not found:
        found = (compute().astype(np.float16).tobytes(),)
        _database().execute("insert or replace into kept values (?, ?)", (key, *found))
    return np.frombuffer(found[0], np.float16).astype(np.float32)


@cache
def tokens(text):
    return kept(f"m {text}", lambda: MULTILINGUAL.token_vectors(text[:LONGEST])).reshape(-1, 384)


def multilingual(texts):
    return np.array([MULTILINGUAL.pooled(tokens(text)) for text in texts])


def english(texts):
    return np.vstack([kept(f"e {text}", lambda text=text: ENGLISH.embed_query(text)) for text in texts])
