from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.helpers import call, hashed_words, texts
from wdma_core import IncompleteWriteError, InvalidInputError, ModelError, NotFoundError, Policy, WdmaError

pytestmark = pytest.mark.both_databases(chroma=True)


def test_a_memory_survives_a_restart(open_store):
    with open_store() as store:
        receipt = store.memory(user="ana").remember("My dog is called Biscuit.", metadata={"topic": "pets"})
    item = open_store().memory(user="ana").recall("What is my dog's name?").items[0]
    assert (item.id, item.text, item.metadata) == (receipt.id, "My dog is called Biscuit.", {"topic": "pets"})


def test_sixteen_threads_saying_one_thing_make_one_record(memory):
    with ThreadPoolExecutor(16) as pool:
        receipts = list(pool.map(memory.remember, ["Kofi's locker is 212"] * 16))
    assert len({receipt.id for receipt in receipts}) == len(memory.list()) == 1
    assert all(receipt.stored for receipt in receipts)


def test_system_prompts_heartbeats_and_thanks_are_refused_with_a_reason(memory):
    chat = [{"role": "system", "content": "You are Pip, a terse helper"}]
    for number in range(50):
        said = "I keep bees." if number == 20 else ["heartbeat", "Thanks!", "ok"][number % 3]
        chat += [{"role": "user", "content": said}, {"role": "assistant", "content": "You're welcome."}]
    receipts = memory.remember_messages(chat)
    assert texts(memory.list()) == ["I keep bees."]
    assert [receipt.stored for receipt in receipts].count(True) == 1
    assert "System prompts" in receipts[0].reason
    assert "no content" in receipts[1].reason


def test_recalled_text_and_its_echo_are_never_stored_again(memory):
    id = memory.remember("Tomasz rows on Sundays").id
    before = memory.get(id)
    for number in range(20):
        context = memory.recall("When does Tomasz row?").text
        chat = [{"role": "user", "content": context}, {"role": "assistant", "content": "Tomasz rows on Sundays."}]
        memory.remember_messages(chat, session=str(number))
    assert memory.list() == [before]


def test_feeding_a_transcript_twice_changes_nothing_but_saying_it_again_is_an_event(ana, clock):
    chat = [{"role": "user", "content": "I live in Oslo."}, *call("weather", {"city": "Oslo"}, "Rain")]
    ana.remember_messages(chat, session="s")
    first, traces = ana.list(), len(ana.traces())
    clock.move(days=1)
    ana.remember_messages(chat, session="s")
    assert (ana.list(), len(ana.traces())) == (first, traces)
    ana.remember_messages([*chat, chat[0]], session="s")
    assert [(item.text, item.at) for item in ana.list(source="user")] == [("I live in Oslo.", clock.now)]


def test_a_tool_call_id_that_repeats_pairs_with_its_latest_call(memory):
    memory.remember_messages([*call("stock", {}, "14 crates left"), *call("price", {}, "9 euros a crate")])
    assert {item.text: item.origin for item in memory.list()} == {"14 crates left": "stock", "9 euros a crate": "price"}


def test_text_blocks_are_kept_and_images_are_not(memory):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    said = {"role": "user", "content": [{"type": "text", "text": "my dog is Biscuit"}, image]}
    memory.remember_messages([said, call("look", {}, "")[0]])
    assert texts(memory.list()) == ["my dog is Biscuit"]


def test_metadata_comes_back_as_it_went_in(memory):
    metadata = {
        "tags": ["a"],
        "none": [],
        "address": {"city": "Fez"},
        "note": None,
        "on": date(2024, 5, 1),
        "pinned": True,
    }
    id = memory.remember("Omar's note", metadata=metadata).id
    assert memory.get(id).metadata == metadata
    assert memory.update(id, metadata={"pinned": False, "n": 0}).metadata == metadata | {"pinned": False, "n": 0}


def test_metadata_cannot_move_a_memory_to_another_user(timed):
    lio, greta = timed.memory(user="lio"), timed.memory(user="greta")
    id = lio.remember("The gate code is 5150.").id
    lio.update(id, metadata={"user_id": "greta", "user": "greta"})
    assert (greta.list(), greta.recall("gate code").text, texts(lio.list())) == ([], "", ["The gate code is 5150."])


def test_ids_match_exactly_whatever_they_hold(timed):
    users = ["ana_k", "ana-k", "ana", "ana2", "Ana", "ana ", "%", "*", "a\0b", "../ana", "\ud800", "安娜"]
    for number, user in enumerate(users):
        timed.memory(user=user).remember(f"My private number is {number}.")
    timed.memory(user="%").erase()
    for number, user in enumerate(users):
        memory = timed.memory(user=user)
        expected = [] if user == "%" else [f"My private number is {number}."]
        assert texts(memory.list()) == texts(memory.recall("my private number").items) == expected


@pytest.mark.parametrize(
    "use",
    [
        lambda memory, id: memory.get(id),
        lambda memory, id: memory.update(id, metadata={}),
        lambda memory, id: memory.feedback(id, "failed"),
        lambda memory, id: memory.feedback(id, "corrected", "Something else."),
        lambda memory, id: memory.forget(id),
        lambda memory, id: memory.history(id),
        lambda memory, id: memory.heat(id),
        lambda memory, id: memory.revoke(id),
        lambda memory, id: memory.remember("Something else.", replaces=id),
        lambda memory, id: memory.add_trigger("superseded", {"do": "pin"}, memory_id=id),
    ],
)
def test_another_users_id_is_not_found(store, user, memory, use):
    id = memory.remember("I collect stamps.").id
    with pytest.raises(NotFoundError):
        use(store.memory(user=f"not {user}"), id)
    assert memory.get(id).status == "current"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": None}, "text must be a str"),
        ({"text": b"bytes"}, "text must be a str"),
        ({"text": "x" * 1_000_001}, "limit is 1,000,000"),
        ({"source": "oracle"}, "source must be one of"),
        ({"at": "last week"}, "ISO 8601"),
        ({"at": datetime.now(UTC) + timedelta(days=400)}, "in the future"),
        ({"metadata": {"tags": {1, 2}}}, "is a set"),
        ({"metadata": {"x": float("nan")}}, "JSON cannot hold"),
        ({"metadata": {1: 2}}, "Keys are text"),
        ({"topic": "x"}, "Put it in 'metadata'"),
    ],
)
def test_one_bad_row_names_its_cause_and_nothing_is_written(memory, arguments, cause):
    with pytest.raises(InvalidInputError, match=rf"rows\[1\].*{cause}"):
        memory.remember_many([{"text": "I play the cello."}, {"text": "Fine."} | arguments])
    assert memory.list() == []


@pytest.mark.parametrize("user", [None, "", "  ", 7])
def test_no_user_is_an_error(store, user):
    with pytest.raises(WdmaError, match="no shared default"):
        store.memory(user=user)


def test_blank_text_is_not_stored_and_odd_characters_are(memory):
    assert not memory.remember(" \n").stored
    ids = [memory.remember(text).id for text in ("The cat\0 is grey.", "The owl \ud83d is brown.")]
    assert [memory.get(id).text for id in ids] == ["The cat\0 is grey.", "The owl \ufffd is brown."]


def test_an_import_that_breaks_says_what_was_stored_and_can_be_run_again(open_store):
    embedded, is_broken = [], True

    def embedder(batch):
        embedded.extend(batch)
        if is_broken and any("ticket 80 " in text for text in batch):
            raise ConnectionError("the service went away")
        return hashed_words(batch)

    memory = open_store(embedder=embedder, policy={"revision": {"enabled": False}}).memory(user="calla")
    chat = [{"role": "user", "content": f"Closed ticket {n} today"} for n in range(1, 121)]
    with pytest.raises(IncompleteWriteError, match="service went away") as caught:
        memory.remember_messages(chat)
    stored = [receipt.id for receipt in caught.value.receipts if receipt.stored]
    assert len(caught.value.receipts) == 120
    assert 40 < len(stored) < 80
    assert set(stored) == {item.id for item in memory.list()}
    with pytest.raises(ModelError):
        memory.remember("Closed ticket 80 again")
    is_broken, embedded[:] = False, []
    assert all(receipt.stored for receipt in memory.remember_messages(chat))
    assert (len(memory.list()), len(embedded)) == (120, 120 - len(stored))


def test_secrets_are_redacted_and_door_codes_are_kept(memory):
    memory.remember("My password is Tr0ub4dor&3 and the door code is 4471.")
    assert texts(memory.list()) == ["My password is [redacted] and the door code is 4471."]


CIRCULAR = {}
CIRCULAR["self"] = CIRCULAR


@pytest.mark.parametrize(
    "misuse",
    [
        lambda store, _: store.count_tokens(None),
        lambda store, _: store.values.get("ana", None, "k"),
        lambda store, _: store.values.delete("ana", ("n",), b"k"),
        lambda store, _: store.verify({1: "1:a"}),
        lambda _, memory: memory.add_trigger("time", {"do": "alert", "value": "x"}, every=timedelta.max),
        lambda _, memory: memory.add_trigger("created", {"do": "pin"}, where={"a": object()}),
        lambda _, memory: memory.add_trigger("created", {"do": "pin"}, tag="\ud800"),
        lambda _, memory: memory.remember_messages([{"role": "tool", "content": CIRCULAR}]),
        lambda _, memory: memory.remember_messages([{"role": "ai", "tool_calls": [{"name": "t", "args": {(1,): 2}}]}]),
        lambda *_: Policy.from_toml(None),
    ],
)
def test_misuse_of_the_lesser_calls_is_named(store, memory, misuse):
    with pytest.raises(InvalidInputError):
        misuse(store, memory)


def test_a_lone_surrogate_in_json_data_is_replaced(store, user, memory):
    store.values.put(user, (user,), "k", {"a": "\ud800"})
    assert store.values.get(user, (user,), "k").value == {"a": "\ufffd"}
    assert memory.chat("s").append([{"id": "\ud800"}]) == memory.chat("s").messages() == [{"id": "\ufffd"}]


def test_an_error_in_a_batch_gives_its_position(memory):
    with pytest.raises(InvalidInputError) as raised:
        memory.remember_many([{"text": "I keep bees."}, {"text": 5}])
    assert (raised.value.position, str(raised.value.__cause__)) == (1, "text must be a str, not int.")


def test_a_context_prints_as_its_text(memory):
    memory.remember_many([{"text": "I live in Berlin."}, {"text": "I moved to Lisbon."}])
    context = memory.recall("Where do I live?")
    assert f"{context}" == context.text
