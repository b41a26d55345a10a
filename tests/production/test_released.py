import json
import shutil

import pytest

from tests.helpers import texts, turn
from tests.production import released


@pytest.mark.parametrize("kept", sorted(released.KEPT.iterdir()), ids=lambda path: path.name)
def test_a_store_of_a_released_format_opens_whole(kept, tmp_path, open_store, clock):
    clock.move(days=8)
    store = open_store(shutil.copytree(kept, tmp_path / "copy"))
    found, memory = released.contents(store), store.memory(user="ana")
    for name, expected in json.loads((kept / "expected.json").read_text()).items():
        assert [
            {field: now[field] for field in then} for now, then in zip(found[name], expected, strict=True)
        ] == expected
    assert store.verify().ok
    assert memory.chat("s").messages() == released.BOOKING
    assert not memory.remember_messages(turn("I keep bees."), session="gone")[0].stored
    assert store.corpus("docs").screen("advice", [{"text": "Old advice."}]).kept == []
    assert "peanut" in memory.recall("Book a table for dinner").text
    assert "What worked" in memory.recall("Book a room").text
    memory.remember("I moved to Oslo.")
    clock.move(days=1)
    shown = texts(memory.recall("Where do I live?").items)
    assert [text in shown for text in ("I moved to Oslo.", "I moved to Lisbon.", "Water the ferns.")] == [
        True,
        False,
        True,
    ]
