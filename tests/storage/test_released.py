import json
import re
import shutil
from collections import Counter

import pytest

from tests.helpers import texts, turn
from tests.storage import released
from wdma_core.storage.migrations import FORMAT

FULL = released.KEPT / "format_1_full"


def assert_holds_all(found, path):
    for name, expected in json.loads(path.read_text()).items():
        for now, then in zip(found[name], expected, strict=True):
            if then.get("tier") == "D0" and then["text"] == "44":  # the record of a reply gains its question
                assert now["text"] == "What is your shoe size? 44"
            else:
                assert {field: now[field] for field in then} == then


@pytest.fixture(params=["store", "export"])
def upgraded(request, tmp_path, open_store, clock):
    clock.move(days=8)
    if request.param == "store":
        return open_store(shutil.copytree(FULL, tmp_path / "copy"))
    store = open_store()
    for user in ("ana", "ben"):
        store.memory(user).load(json.loads((FULL / f"export_{user}.json").read_text()))
    return store


@pytest.mark.parametrize("kept", sorted(released.KEPT.iterdir()), ids=lambda path: path.name)
def test_a_store_of_a_released_format_opens_whole(kept, tmp_path, open_store, clock):
    clock.move(days=8)
    store = open_store(shutil.copytree(kept, tmp_path / "copy"))
    found, memory = released.contents(store), store.memory(user="ana")
    assert_holds_all(found, kept / "expected.json")
    assert (store.verify().ok, store.stats().format) == (True, FORMAT)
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


@pytest.mark.parametrize(("user", "expected"), [("ana", "expected.json"), ("ben", "expected_ben.json")])
def test_every_memory_and_document_of_format_1_arrives(upgraded, user, expected):
    assert_holds_all(released.contents(upgraded, user), FULL / expected)
    then, now = json.loads((FULL / f"export_{user}.json").read_text()), upgraded.memory(user).export()
    assert Counter(each["collection"] for each in now["documents"]) == Counter(
        d["collection"] for d in then["documents"]
    )
    assert [problem for problem in upgraded.maintain().problems if "never registered" not in problem] == []


def test_old_replies_are_bound_where_their_question_is_sure_and_otherwise_never_shown(upgraded):
    memory = upgraded.memory("ben", project="rooms")
    assert "assistant asked: What is your shoe size? → user: 44\n" in memory.recall("What is my shoe size?").text
    for request in ("do i have a nut allergy?", "What did you ask me about allergies, and did I say yes or no?"):
        assert not re.search(r"user: (yes|no)\n", memory.recall(request).text)
    assert "no information" not in memory.recall("What did you say about my birthday?").text
    again = [{"role": "assistant", "content": "What is your shoe size?"}, {"role": "user", "content": "44"}]
    assert memory.remember_messages(again)[1].reason.startswith("Already known")
