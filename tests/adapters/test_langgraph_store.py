import random
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime
from uuid import UUID

import pytest

pytest.importorskip("langgraph")

from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.sqlite import SqliteStore

from tests.helpers import files_holding
from wdma_adapters.langchain import WdmaStore
from wdma_core import MemoryStore

LABELS = ["ana", "ana_k", "an", "an-a", "%", "notes"]
VALUES = [0, 1, 2.5, True, None, "1", "7 kg", "b", "2025-03-01", "2025-11-20T08:00:00", [1, "a"]]
OPERATORS = ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]


@pytest.fixture
def stores(tmp_path):
    with MemoryStore.open(tmp_path) as opened, SqliteStore.from_conn_string(":memory:") as theirs:
        theirs.setup()
        yield WdmaStore(opened), theirs


@pytest.fixture(params=["wdma", "sqlite"])
def either(request, stores):
    return stores[request.param == "sqlite"]


def plain(item):
    return item and (item.namespace, item.key, item.value)


@pytest.mark.parametrize("seed", range(2))
def test_it_agrees_with_langgraphs_sqlite_store(stores, seed):
    rng = random.Random(seed)
    for _ in range(120):
        namespace, key = tuple(rng.choices(LABELS, k=rng.randint(1, 3))), rng.choice("ab")
        value = {rng.choice("nnm"): rng.choice(VALUES), "deep": {"n": rng.choice(VALUES)}, "password": "Tr0ub4dor&3"}
        test = rng.choice([rng.choice(VALUES), {rng.choice(OPERATORS): rng.choice([1, 2.5, "1", "2025-06-01"])}])
        chosen, depth = {rng.choice(["n", "deep.n"]): test}, rng.choice([None, 1, 2])
        for store in stores:
            store.put(namespace, key, value, index=False)
            store.put(namespace, "c", value, index=False)
            store.delete(namespace, "c")
        ours, theirs = (
            (
                sorted(map(plain, store.search(namespace[: seed % 2], filter=chosen, limit=500)), key=str),
                store.list_namespaces(prefix=("*", namespace[0]), max_depth=depth, offset=1),
                store.list_namespaces(suffix=namespace[-1:], limit=3),
                plain(store.get(namespace[:1], key)),
            )
            for store in stores
        )
        assert ours == theirs, chosen


def test_a_listing_starts_with_what_was_written_last(stores):
    for key in "aba":
        for store in stores:
            store.put(("notes",), key, {"n": 1})
        time.sleep(1)  # the SQLite store keeps whole seconds
    for store in stores:
        assert [[each.key for each in store.search(("notes",), limit=1, offset=n)] for n in (0, 1)] == [["a"], ["b"]]


def test_dates_ids_and_dataclasses_come_back_as_json(either):
    @dataclass
    class Point:
        x: int

    at = datetime(2025, 3, 1, 8, tzinfo=UTC)
    either.put(
        ("notes",), "k", {"at": at, "on": date(2025, 3, 1), "id": UUID(int=1), "point": Point(1), "pair": (1, 2)}
    )
    expected = {"at": at.isoformat(), "on": "2025-03-01", "id": str(UUID(int=1)), "point": {"x": 1}, "pair": [1, 2]}
    assert [each.value for each in either.search(("notes",), filter={"at": {"$gte": "2025-03"}})] == [expected]


def test_a_batch_keeps_its_last_write_and_its_reads_see_none(either):
    puts = [PutOp(("notes",), "k", {"n": n}) for n in (1, 2)]
    assert either.batch([*puts, GetOp(("notes",), "k")]) == [None] * 3
    assert either.get(("notes",), "k").value == {"n": 2}


def test_an_item_goes_in_the_first_sweep_after_its_time_to_live(either):
    for key, minutes in [("old", -1), ("new", 5), ("kept", None)]:
        either.put(("notes",), key, {"n": 1}, ttl=minutes)
    assert either.sweep_ttl() == 1
    assert sorted(each.key for each in either.search(("notes",))) == ["kept", "new"]


def test_a_bad_namespace_or_operator_is_refused(either):
    either.put(("notes",), "k", {"n": 1})
    with pytest.raises(InvalidNamespaceError):
        either.put(("ana@example.com",), "k", {})
    with pytest.raises(ValueError, match=r"\$near"):
        either.search(("notes",), filter={"n": {"$near": 1}})


async def test_a_search_by_query_is_gated_and_a_get_is_not(timed):
    store = WdmaStore(timed)
    for key, text in enumerate(["I live in Berlin.", "I moved to Lisbon.", "My cat is called Pepper."]):
        await store.aput(("memories", "ana"), str(key), {"data": text})
    await store.aput(("memories", "ben"), "0", {"data": "I live in Oslo."})
    assert [item.key for item in await store.asearch(("memories", "ana"), query="Where do I live?")] == ["1"]
    assert store.get(("memories", "ana"), "0").value == {"data": "I live in Berlin."}


def test_namespaces_can_map_to_users_and_deletion_is_real(timed):
    store = WdmaStore(timed, user=lambda namespace: namespace[1])
    for key, word in [("a", "quillmarrow"), ("b", "thistledown"), ("c", "thistledown")]:
        store.put(("notes", "ana"), key, {"text": f"The safe word is {word}."})
    store.delete(("notes", "ana"), "a")
    store.delete(("notes", "ana"), "b")
    assert files_holding(timed.location, "quillmarrow") == []
    assert "thistledown" in timed.memory(user="ana").recall("safe word").text
    timed.memory(user="ana").erase()
    assert store.list_namespaces() == []


def test_other_namespaces_of_a_user_do_not_crowd_out_a_search(store):
    user = "paddler"
    graph_store = WdmaStore(store, user=lambda namespace: namespace[1])
    graph_store.put(("notes", user), "k", {"text": "The kayak hangs in the shed."})
    for n in range(40):
        graph_store.put(("other", user), str(n), {"text": f"Where is the kayak? Kayak {n} is at the kayak club."})
    assert [item.key for item in graph_store.search(("notes", user), query="Where is the kayak?", limit=1)] == ["k"]
