import random

import pytest

pytest.importorskip("langgraph")

from langgraph.store.memory import InMemoryStore

from tests.helpers import files_holding
from wdma_adapters.langchain import WdmaStore

LABELS = ["ana", "ana_k", "an", "%", "notes"]
FILTERS = [None, {"n": 1}, {"n": {"$gte": 1}}, {"n": {"$ne": 2}}, {"deep": {"ok": True}}]


def plain(item):
    return item and (item.namespace, item.key, item.value)


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_langgraphs_own_store(timed, seed):
    rng, stores = random.Random(seed), (WdmaStore(timed), InMemoryStore())
    for _ in range(80):
        namespace, key = tuple(rng.choices(LABELS, k=rng.randint(1, 3))), rng.choice("ab")
        value = {"n": rng.randint(0, 2), "deep": {"ok": rng.random() < 0.5}, "password": "Tr0ub4dor&3"}
        chosen, depth = rng.choice(FILTERS), rng.choice([None, 1, 2])
        for store in stores:
            store.put(namespace, key, value)
            store.put(namespace, "c", value)
            store.delete(namespace, "c")
        for emptied in [name for name, items in stores[1]._data.items() if not items]:
            del stores[1]._data[emptied]  # it lists a namespace that was only read
        ours, theirs = (
            (
                sorted(map(plain, store.search(namespace[:1], filter=chosen, limit=500)), key=str),
                store.list_namespaces(prefix=("*", namespace[0]), max_depth=depth, offset=1),
                store.list_namespaces(suffix=namespace[-1:], limit=3),
                plain(store.get(namespace[:1], key)),
            )
            for store in stores
        )
        assert ours == theirs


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
