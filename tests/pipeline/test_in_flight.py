"""A deletion wins over whatever was under way."""

import gc
import json
import secrets
from contextlib import ExitStack

import pytest

from tests.adapters.ways import ALL, way
from tests.adapters.ways.chats import Chat
from tests.helpers import files_holding, hashed_words, texts
from wdma_cli.importing import run
from wdma_cli.importing.command import surveyed
from wdma_cli.importing.plan import Options
from wdma_core import IncompleteWriteError, InvalidInputError

FACT = "My locker is called quillmarrow."
DELETIONS = {"erase": lambda memory, _: memory.erase(), "forget": lambda memory, id: memory.forget(id)}

pytestmark = [pytest.mark.parametrize("deletion", DELETIONS), pytest.mark.filterwarnings("ignore::DeprecationWarning")]


def assert_gone(store, user):
    assert "quillmarrow" not in json.dumps(store.memory(user=user).export())
    assert files_holding(store.location, "quillmarrow") == []


@pytest.fixture
def delete(deletion, timed, open_store):
    """Stores a fact of Ana's, and returns what deletes it, as another process would."""
    id, other = timed.memory(user="ana").remember(FACT).id, open_store()
    return lambda: DELETIONS[deletion](other.memory(user="ana"), id)


@pytest.mark.parametrize("name", ALL)
def test_a_turn_that_waits_for_its_model_stores_nothing_of_what_it_read(name, deletion, timed, delete):
    def answer(*_):
        delete()
        return "You named it quillmarrow, after your first boat."

    agent = way(name, timed)
    assert "quillmarrow" in agent.ask("ana", "What is my locker called?", answer).recalled
    assert_gone(timed, "ana")
    assert timed.users() == ([] if deletion == "erase" else ["ana"])
    agent.ask("ana", "I keep bees.")
    assert "I keep bees." in texts(timed.memory(user="ana").list())


@pytest.mark.parametrize("name", ["middleware", "stateless", "history", "block"])
def test_the_chats_history_does_not_bring_that_answer_back(name, timed, delete):
    chat = Chat(name, timed, "ana")
    chat.say("What is my locker called?", lambda *_: delete() and "You named it quillmarrow, after your first boat.")
    chat.say("I keep bees.", "Good.")
    assert_gone(timed, "ana")


def test_an_answer_that_another_process_hands_in_began_with_its_question(timed, ana, delete):
    asked = {"id": "q", "role": "user", "content": "What is my locker called?"}
    ana.remember_messages([asked], session="s")
    delete()
    receipts = ana.remember_messages([asked, ("assistant", "You named it quillmarrow, I think.")], session="s")
    assert (receipts[1].stored, receipts[1].overtaken, receipts[0].overtaken) == (False, True, False)
    assert_gone(timed, "ana")


@pytest.mark.parametrize("call", ["remember", "transcript", "load", "value"])
def test_a_write_that_waits_for_its_embedder(open_store, deletion, call):
    pending = []

    def embedder(batch):
        while pending:
            pending.pop()()
        return hashed_words(batch)

    store = open_store(embedder=embedder)
    memory = store.memory(user="ana")
    id, export = memory.remember(FACT).id, memory.export()
    pending.append(lambda: DELETIONS[deletion](memory, id))
    if call == "remember":
        stored = [each.stored for each in memory.remember_many([{"text": FACT}, {"text": "I keep bees."}])]
        assert stored == [False, deletion == "forget"]
    elif call == "transcript":
        memory.remember_messages([("assistant", "Is your locker still called quillmarrow?"), ("user", "yes")])
    elif call == "load":
        with pytest.raises(InvalidInputError, match="was deleted while"):
            memory.load(export)
    else:
        store.values.put("ana", ["notes"], "k", {"n": 1}, text="A note.", source="assistant")
        assert (store.values.get("ana", ["notes"], "k") is None) == (deletion == "erase")
    assert pending == []
    assert_gone(store, "ana")


def test_an_import_stops_between_its_chunks(timed, ana, delete, tmp_path, monkeypatch):
    said = [{"role": "user", "content": "Hello, I keep bees."}, {"role": "user", "content": FACT}]
    (file := tmp_path / "chat.json").write_text(json.dumps(said))
    monkeypatch.setattr(run, "_CHUNK", 1)
    with ExitStack() as stack:
        chunks = run.import_messages(surveyed(str(file), Options(), stack), ana, run.Tally(), print)
        next(chunks)
        delete()
        with pytest.raises(IncompleteWriteError, match="deleted during the import"):
            next(chunks)
    assert_gone(timed, "ana")


def test_what_begins_after_a_deletion_is_stored(timed, ana, delete):
    delete()
    receipts = ana.begin().remember_messages([("user", FACT), ("assistant", "A fine name for a boat, too.")])
    assert [receipt.stored for receipt in receipts] == [True, True]


@pytest.mark.parametrize("name", ["middleware", "executor", "function_agent"])
def test_the_process_keeps_no_copy(name, deletion, timed, ana):
    halves = "zq", secrets.token_hex(8)
    id = ana.remember("My locker is called {}{}.".format(*halves)).id
    agent = way(name, timed)
    assert halves[1] in agent.ask("ana", "What is my locker called?", "It has a name.").recalled
    DELETIONS[deletion](ana, id)
    gc.unfreeze()
    gc.collect()
    held = (each for holder in gc.get_objects() for each in gc.get_referents(holder))
    assert [each for each in held if isinstance(each, str) and "".join(halves) in each] == []
    gc.freeze()
