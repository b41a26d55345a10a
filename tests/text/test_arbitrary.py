"""Whatever the text, a call gives a result or an error of WDMA's own."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import QUIET
from tests.helpers import MOTIFS, hashed_words
from wdma_core import InvalidInputError, MemoryStore

TEXTS = st.lists(st.sampled_from(MOTIFS) | st.text(max_size=6), max_size=40).map("".join)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    policy = QUIET.but(revision={"enabled": False})
    with MemoryStore.open(tmp_path_factory.mktemp("odd"), embedder=hashed_words, policy=policy) as opened:
        yield opened


@settings(max_examples=60)
@given(st.lists(TEXTS, min_size=3, max_size=3))
def test_any_text_is_stored_recalled_and_forgotten(store, said):
    memory, messages = store.memory(user="u"), list(zip(("assistant", "user", "tool"), said, strict=True))
    with suppress(InvalidInputError):
        memory.remember_messages(messages)
        assert memory.recall(said[1]).text.count("</memory>") <= 1
    memory.forget([item.id for item in memory.list()])
    assert memory.list() == []


def test_an_export_with_half_a_character_is_refused(store):
    source, memory = store.memory(user="source"), store.memory(user="copy")
    source.remember("I keep bees.")
    with pytest.raises(InvalidInputError, match="damaged"):
        memory.load(json.loads(json.dumps(source.export()).replace("keep bees", "keep \\ud800")))
