import json
import os
import platform

import pytest

from tests.helpers import call, files_holding, hashed_words, python, statuses, texts, turn
from wdma_core import InvalidInputError, NotFoundError
from wdma_core.storage.contents import pack_vector

pytestmark = pytest.mark.both_databases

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
@pytest.mark.sqlite_only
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


@pytest.mark.sqlite_only
def test_erasure_takes_the_users_name_too(timed):
    timed.memory(user="renske@example.com").remember("I keep bees.")
    timed.memory(user="renske@example.com").erase()
    assert (files_holding(timed.location, "renske@"), timed.users()) == ([], [])


@pytest.mark.parametrize("how", ["forget", "erase"])
@pytest.mark.sqlite_only
def test_the_vector_leaves_the_index_at_the_next_upkeep(open_store, how):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 8, "exact_window": 8}})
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


@pytest.mark.sqlite_only
def test_chroma_never_holds_text_or_metadata(open_store):
    store = open_store(embedder=hashed_words, policy={"search": {"index_batch": 2, "exact_window": 2}})
    store.memory(user="u").remember_many(
        {"text": f"quillmarrow {n}", "metadata": {"k": "thistledown"}} for n in range(5)
    )
    assert store.maintain().done["indexed"] == 5
    assert [files_holding(f"{store.location}/index", word) for word in ("quillmarrow", "thistledown")] == [[], []]


@pytest.mark.sqlite_only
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


def test_forget_leaves_what_only_shares_a_year_or_came_first_or_could_not_have_copied(timed, ana):
    first, second = (timed.memory(user="ana", agent=name) for name in "ab")
    first.remember("The Zorvath fair is sold out.", source="tool")
    id = first.remember("I plan to run the Zorvath marathon in 2026, with number 77413.").id
    first.remember("Taxes change in 2026.", source="assistant")
    second.remember("Invoice 77413 was paid.", source="tool")
    first.remember("Good luck, 77413!", source="assistant")
    assert first.forget(id) == 2
    assert set(statuses(ana)) == {"The Zorvath fair is sold out.", "Taxes change in 2026.", "Invoice 77413 was paid."}


def test_forgetting_a_tools_result_takes_the_assistants_copy(ana, tmp_path):
    chat = turn("Look it up.", call("account", {}, '{"iban": "88410277"}'), answer="It is 88410277.")
    ana.forget(ana.remember_messages(chat)[2].id)
    assert files_holding(tmp_path, "88410277") == []


def test_forget_reaches_a_chat_that_lives_in_the_process(ana):
    id = ana.remember(SECRET).id
    ana.consent(False, session="s")
    ana.chat("s").append(turn(SECRET))
    ana.forget(id)
    assert [message["content"] for message in ana.chat("s").messages()] == ["Done."]


def test_a_replay_after_erasure_does_not_store_an_echo_that_was_left_out(ana):
    ana.remember("I live in Berlin.")
    ana.remember_messages([{"role": "assistant", "content": "You live in Berlin."}])
    ana.erase()
    ana.remember_messages([{"role": "assistant", "content": "You live in Berlin.", "replayed": True}])
    assert ana.list() == []


def test_an_empty_id_names_nothing(ana):
    ana.remember("I keep bees.")
    with pytest.raises(NotFoundError):
        ana.revoke("")
    with pytest.raises(InvalidInputError, match="memory_id"):
        ana.add_trigger("created", {"do": "deprecate"}, memory_id="")
    assert statuses(ana) == {"I keep bees.": "current"}


def test_two_agents_told_the_same_each_keep_it_until_one_forgets(timed):
    first, second, third = (timed.memory(user="ana", agent=name) for name in "abc")
    said = [{"role": "user", "content": "I am allergic to peanuts."}]
    ids = [each.remember_messages(said)[0].id for each in (first, second, second)]
    assert ids[0] != ids[1] == ids[2] == second.list()[0].id
    assert second.traces(limit=9)[0].details["reason"] == "stored"
    first.forget(ids[0])
    assert [each.remember_messages(said)[0].stored for each in (first, second, third)] == [False, True, False]


def test_saying_a_thing_again_heeds_its_new_labels_and_tells_of_a_revocation(ana):
    ana.remember("I have asthma.")
    ana.remember("I have asthma.", category="health")
    ana.remember("I keep bees.", session="private")
    ana.consent(False, category="health")
    ana.consent(False, session="private")
    again = [ana.remember("I keep bees.", session="open").id for _ in range(2)]
    assert "asthma" not in ana.recall("Do I have asthma?").text
    assert [item.id for item in ana.recall("Do I keep bees?").items] * 2 == again
    ana.revoke(again[0])
    receipt = ana.remember("I keep bees.", session="open")
    assert (receipt.stored, "revoked" in receipt.reason) == (False, True)


def test_a_moved_user_keeps_values_keys_and_what_was_taken_in(timed, ana, open_store, tmp_path):
    said, gone = ([{"role": "user", "content": text}] for text in ("I live in Berlin.", "I keep bees."))
    ana.remember_messages(said)
    ana.forget(ana.remember_messages(gone)[0].id)
    ana.remember("I moved to Lisbon.")
    keyed = ana.remember("Theme: dark", key="theme").id
    timed.values.put("ana", ("notes",), "k", {"n": 1})
    other = open_store(tmp_path / "other")
    moved = other.memory(user="anna")
    moved.load(json.loads(json.dumps(ana.export())))
    moved.remember_messages(said)
    moved.remember_messages(gone)
    assert moved.remember("Theme: dark", key="theme").id == keyed
    assert statuses(moved) == statuses(ana)
    assert other.values.get("anna", ("notes",), "k").value == {"n": 1}
    assert [value.user for value in other.values.under(("notes",))] == ["anna"]


def test_load_refuses_damage_a_refusal_and_what_was_forgotten_since(timed, ana):
    id = ana.remember("I keep bees.").id
    ana.chat("s").append(turn("Hello."))
    export = ana.export()
    with pytest.raises(InvalidInputError, match="damaged"):
        timed.memory(user="ben").load(export | {"documents": [export["documents"][0] | {"body": {}}]})
    timed.memory(user="ben").consent(False)
    with pytest.raises(InvalidInputError, match="refused"):
        timed.memory(user="ben").load(export)
    ana.forget(id)
    with pytest.raises(InvalidInputError, match="forgotten"):
        ana.load(export)
    assert ana.list() == timed.memory(user="ben").list() == []


def test_a_value_outlives_the_overwriting_of_one_that_it_repeats(timed):
    timed.values.put("ana", ("n",), "a", {}, text="I keep bees in Tromsø.")
    timed.values.put("ana", ("n",), "b", {}, text="You keep bees in Tromsø, and sell the honey.", source="assistant")
    timed.values.put("ana", ("n",), "a", {}, text="I play chess.")
    assert [value.key for value in timed.values.under(())] == ["a", "b"]


def test_only_encoded_media_escapes_redaction_in_a_chat(ana):
    key, image = "sk-proj-" + "Ab3dE5gH7j" * 4, "data:image/png;base64," + "QUJD" * 700
    stored = ana.chat("s").append([{"content": f'data: {{"key": "{key}"}} ' + "tick " * 500, "url": image}])[0]
    assert (key in stored["content"], stored["url"]) == (False, image)


def test_projects_do_not_share_a_chat(timed):
    timed.memory(user="ana", project="p").chat("s").append(turn("Hello."))
    assert timed.memory(user="ana", project="q").chat("s").messages() == []


def test_a_revoked_rule_is_not_made_again(timed, ana, clock):
    def say_for(days):
        for _ in range(days):
            ana.remember("I practise the oboe before breakfast.")
            clock.move(days=1)
        timed.maintain()
        return [each for each in ana.list(tier="long_term") if each.form == "rule"]

    ana.revoke(say_for(4)[0].id)
    assert {each.status for each in say_for(12)} == {"revoked"}


INDEXING = """
import os, sys
from tests.helpers import hashed_words
from wdma_core import MemoryStore, Policy
from wdma_core.storage import chroma_embedded

folder, step = sys.argv[1:]
chroma_embedded._QUERIES_BEFORE_LOADING = 0
policy = Policy(upkeep={"background": False}, search={"exact_window": 16, "index_batch": 16})
policy = policy.but(revision={"enabled": False})
with MemoryStore.open(folder, embedder=hashed_words, policy=policy) as store:
    ana = store.memory(user="ana")
    if step == "fill":
        ana.remember_many({"text": f"Crate {n} holds bolts."} for n in range(40))
        store.maintain()
    if step == "crash":
        chroma_embedded.EmbeddedChroma._seal = lambda *_: os._exit(0)
    if step != "open":
        assert "Crate 7 " in ana.recall("Crate 7").text
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc to mark uninitialised memory")
def test_no_index_file_keeps_memory_that_chroma_never_initialised(tmp_path):
    def marked_after(step):
        marking = os.environ | {"MALLOC_PERTURB_": str(ord("Y") ^ 0xFF)}  # malloc then hands out Ys
        python("-c", INDEXING, tmp_path, step, env=marking, check=True)
        return files_holding(tmp_path / "index", "Y" * 64)

    assert marked_after("fill") == []
    assert marked_after("recall") == []
    assert "data_level0.bin" in marked_after("crash")
    assert marked_after("open") == []
