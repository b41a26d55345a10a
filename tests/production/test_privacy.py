import json

import pytest

from tests.helpers import call, files_holding, hashed_words, statuses, texts, turn
from wdma_core import InvalidInputError, NotFoundError
from wdma_core.storage.contents import pack_vector

SECRET = "Renske's safe word is quillmarrow"


def tell(memory):
    chat = turn(
        SECRET,
        call("note", {"text": SECRET}, f"Saved: {SECRET}"),
        answer="Noted, the safe word is quillmarrow for Renske.",
    )
    memory.chat("s").append(chat)
    id = memory.remember_messages(chat, session="s")[0].id
    memory.recall("Is the safe word quillmarrow?")
    return id, chat


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_no_file_holds_the_words_once_the_call_returns(timed, how):
    memory, other = timed.memory(user="renske"), timed.memory(user="other")
    other.remember("I keep bees.")
    id, chat = tell(memory)
    assert files_holding(timed.location, "quillmarrow")
    memory.forget(id) if how == "forget" else timed.memory(user="renske", agent="any").erase()
    assert files_holding(timed.location, "quillmarrow") == []
    assert memory.recall("safe word").text == ""
    assert timed.verify().ok
    assert not any(receipt.stored for receipt in memory.remember_messages(chat, session="s"))
    assert files_holding(timed.location, "quillmarrow") == []
    assert texts(other.list()) == ["I keep bees."]
    with pytest.raises(NotFoundError):
        memory.get(id)


def test_forgetting_takes_loose_copies_in_other_chats_too(timed):
    memory = timed.memory(user="renske")
    id = memory.remember(SECRET).id
    chat = turn(
        "Open the door", call("unlock", {"word": "quillmarrow"}, "Error: jammed"), answer="I tried quillmarrow."
    )
    memory.chat("later").append(chat)
    memory.remember_messages(chat, session="later")
    memory.remember_messages(turn("Say it back", answer=SECRET), session="last")
    memory.forget(id)
    assert files_holding(timed.location, "quillmarrow") == []
    assert [message["content"] for message in memory.chat("later").messages()] == ["Open the door", "Error: jammed"]


def test_erasure_takes_the_users_name_too(timed):
    timed.memory(user="renske@example.com").remember("I keep bees.")
    timed.memory(user="renske@example.com").erase()
    assert (files_holding(timed.location, "renske@"), timed.users()) == ([], [])


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_the_vector_leaves_the_index_at_the_next_upkeep(open_store, how):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 8}})
    memory = store.memory(user="renske")
    id = memory.remember(SECRET).id
    memory.remember_many({"text": f"Filler {n}"} for n in range(20))
    store.maintain()
    vector = hashed_words([SECRET])[0]
    vector /= (vector**2).sum() ** 0.5
    forms = pack_vector(vector), vector.astype("<f2").astype("<f4").tobytes()
    assert all(files_holding(store.location, form) for form in forms)
    memory.forget(id) if how == "forget" else memory.erase()
    store.maintain()
    assert not any(files_holding(store.location, form) for form in forms)


def test_chroma_never_holds_text_or_metadata(open_store):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 2}})
    store.memory(user="u").remember_many(
        {"text": f"quillmarrow {n}", "metadata": {"k": "thistledown"}} for n in range(5)
    )
    assert store.maintain().done["indexed"] == 5
    assert [files_holding(f"{store.location}/index", word) for word in ("quillmarrow", "thistledown")] == [[], []]


def test_an_erasure_cut_short_completes_on_the_next_open(open_store, monkeypatch):
    store = open_store()
    id, _ = tell(store.memory(user="renske"))
    with monkeypatch.context() as patch:
        patch.setattr("wdma_core.storage.scrubbing.scrub", lambda database: None)
        store.memory(user="renske").forget(id)
    assert files_holding(store.location, "quillmarrow")
    assert files_holding(open_store().location, "quillmarrow") == []


def test_in_strict_mode_nothing_persists_without_consent_and_the_chat_goes_on(open_store):
    store = open_store(policy={"privacy": {"require_consent": True}})
    memory = store.memory(user="renske")
    _, chat = tell(memory)
    assert (memory.list(), memory.chat("s").messages(), files_holding(store.location, "quillmarrow")) == ([], chat, [])
    assert "not consented" in memory.remember("I keep bees.").reason
    memory.consent(session="allowed")
    assert [memory.remember("I keep bees.", session=session).stored for session in ("other", "allowed")] == [
        False,
        True,
    ]


def test_withdrawing_a_category_stops_storage_recall_and_training(memory):
    memory.remember("I take warfarin.", category="health")
    memory.consent(False, category="health")
    assert not memory.remember("I have asthma.", category="health").stored
    assert (memory.recall("What medicine do I take?").text, memory.training_records()) == ("", [])
    memory.consent(True, category="health")
    assert "warfarin" in memory.recall("What medicine do I take?").text


def test_an_export_loads_into_another_store_whole(open_store, tmp_path):
    source, target = open_store().memory(user="u"), open_store(tmp_path / "other").memory(user="v")
    source.remember_many({"text": f"I live in {city}.", "metadata": {"n": 1}} for city in ["Oslo", "Rome", "Oslo"])
    source.remember_messages(
        turn(
            "Book a room",
            call("book", {"day": "03/06/2031"}, "Error: day must be YYYY-MM-DD"),
            call("book", {"day": "2031-06-03"}, "Booked."),
        )
    )
    source.chat("s").append([{"role": "user", "content": "Hello there"}])
    source.add_trigger("superseded", {"do": "alert", "value": "Moved."})
    export = json.loads(json.dumps(source.export()))
    assert (target.load(export), target.load(export)) == (len(source.list()), 0)
    for view in (lambda m: m.list(), lambda m: m.lessons(), lambda m: m.triggers(), lambda m: m.chat("s").messages()):
        assert view(target) == view(source) != []
    target.remember("I moved to Lisbon.")
    assert statuses(target)["I live in Oslo."] == "superseded"
    assert "Moved." in target.recall("Where do I live?").text
    target.forget(next(item.id for item in target.list() if item.text.startswith("Error")))
    assert target.lessons() == []
    with pytest.raises(InvalidInputError, match="not a WDMA export"):
        target.load({"memories": []})
