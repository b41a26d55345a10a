"""A view built from packs is the view that the rows give, and nothing erased stays in a pack."""

import random
from datetime import UTC, date, datetime

import numpy as np
import pytest

from tests.helpers import files_holding, hashed_words
from tests.storage.test_isolation import before_each_statement
from wdma_core.influence import narrowing
from wdma_core.influence.filters import compile_filter
from wdma_core.kernel.work import reading, write
from wdma_core.records.memory import Entry
from wdma_core.storage import contents, held_vectors, scrubbing
from wdma_core.storage.held_vectors import BLOCK
from wdma_core.storage.postings import hash_of
from wdma_core.storage.view import _COLUMNS

OPTIONS = {"embedder": hashed_words, "policy": {"revision": {"enabled": False}}}
WORDS = [f"word{n}" for n in range(40)]
NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)
VALUES = [
    *(None, True, False, 0, -0.0, 1, 1.0, 2.5, 2**53, 2**53 + 1, "", "1", "a", "b"),
    *(date(2025, 3, 1), datetime(2025, 3, 1, tzinfo=UTC), NOON, NOON.replace(tzinfo=None)),
    *([], [1, "a"], [True], [[1], NOON], {"x": 1}),
]


def filled(store, count=2 * BLOCK + 20):
    """Copy one stored record many times, which needs no model."""
    memory, rng = store.memory(user="u"), random.Random(0)
    id = memory.remember("Parcel zero", source="tool").id

    def fill(work):
        new = []
        for n in range(1, count):
            text = " ".join([f"parcel{n}", *rng.sample(WORDS, 3)])
            labels = {"session": rng.choice([None, "a", "b"]), "speaker": rng.choice([None, "Ana"])}
            metadata = {key: rng.choice(VALUES) for key in "pq" if rng.random() < 0.8}
            record = work.get(id).but(id=f"{n:016x}", text=text, metadata=metadata, **labels)
            new.append((record, Entry(tuple(text.split()), hashed_words([text])[0]), None))
        return [record.id for record in work.tx.memories.insert_many(new)]

    return memory, [id, *write(memory._access, fill)]


def searched(store):
    """Return all that search takes from a view. Labels are by name, since their codes depend on the order."""
    with reading(store.memory(user="u")._access) as work:
        view = work.tx.view()
        alive = view["alive"]
        found = {name: view[name][alive] for name in _COLUMNS if name not in ("session", "speaker")}
        found |= {"in a": view.in_session("a")[alive], "Ana's": view["speaker"][alive] == view.speakers["Ana"]}
        found |= {word: (at := view.holders(word))[alive[at]] for word in WORDS}
        found["cosines"] = work.tx.cosines(hashed_words(["word1 word2"])[0], 0)
        return {name: values.tolist() for name, values in found.items()}


@pytest.mark.both_databases
def test_packs_give_the_view_that_the_rows_give(open_store, monkeypatch):
    memory, ids = filled(store := open_store(**OPTIONS))
    warm = searched(store)
    assert (store.maintain().done["packed"], store.maintain().done.get("packed")) == (2, None)
    assert searched(open_store(**OPTIONS))["previous"] == warm["previous"]

    def is_as_by_rows():
        with monkeypatch.context() as patch:
            patch.setattr("wdma_core.storage.packs.Packs.end", 0)
            by_rows = searched(open_store(**OPTIONS))
        return searched(open_store(**OPTIONS)) == by_rows

    memory.update(ids[BLOCK + 3], pinned=True)
    assert is_as_by_rows()
    assert "packed" not in store.maintain().done
    memory.forget(ids[5])
    assert is_as_by_rows()
    write(memory._access, lambda work: [work.tx.memories.save(work.get(id).but(expires=NOON)) for id in ids[BLOCK:]])
    assert store.maintain().done["packed"] == 2
    assert is_as_by_rows()
    memory.forget(ids[:5] + ids[6:BLOCK])
    assert (store.maintain().done["packed"], is_as_by_rows()) == (1, True)


def test_turns_are_joined_within_their_sessions_whether_they_come_singly_or_together(open_store):
    store = open_store(**OPTIONS)
    for number, session in enumerate(["a", "b", None, "a", "a", "b"]):
        store.memory(user="u").remember(f"Parcel {number}", source="tool", session=session)
    for each in (store, open_store(**OPTIONS)):
        with reading(each.memory(user="u")._access) as work:
            links = [work.tx.view()[name].tolist() for name in ("previous", "next")]
        assert links == [[-1, -1, -1, 0, 3, 1], [3, 5, -1, 4, -1, -1]]


def test_a_cold_process_reads_only_the_rows_that_are_in_no_pack(open_store, monkeypatch):
    filled(store := open_store(**OPTIONS))
    store.maintain()
    read = []
    monkeypatch.setattr("wdma_core.storage.columns.is_key", lambda term: read.append(term) or term[0] == "#")
    assert "parcel7 " in open_store(**OPTIONS).memory(user="u").recall("parcel7").text
    assert [term for term in read if term.startswith("parcel")] == [f"parcel{2 * BLOCK + n}" for n in range(20)]


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_a_deletion_takes_the_pack_with_it_at_once(open_store, how):
    memory, ids = filled(store := open_store(**OPTIONS), BLOCK)
    store.maintain()
    vector = contents.pack_vector(hashed_words([memory.get(ids[7]).text])[0])
    forms = np.int64(hash_of("parcel7")).tobytes(), vector
    assert all(files_holding(store.location, form) for form in forms)
    memory.forget(ids[7]) if how == "forget" else memory.erase()
    assert not any(files_holding(store.location, form) for form in forms)


def test_every_finite_half_float_is_widened_exactly():
    halves = np.arange(2**16).astype("<u2").view("<f2")
    halves = halves[np.isfinite(halves)]
    held_vectors._widen(halves.tobytes(), block := np.empty((1, len(halves)), np.float32))
    assert block.tobytes() == halves.astype(np.float32).tobytes()


def test_no_block_keeps_a_forgotten_vector_in_the_process(open_store):
    filled(store := open_store(**OPTIONS))
    store.maintain()
    memory = (cold := open_store(**OPTIONS)).memory(user="u")
    searched(cold)
    memory.forget(f"{7:016x}")
    with reading(memory._access) as work:
        assert [block.base for block in work.tx.view().vectors._blocks.values()] == [None]


def test_the_room_of_destroyed_packs_is_given_back(open_store, monkeypatch):
    monkeypatch.setattr(scrubbing, "_FEWEST_BYTES", 0)
    memory, ids = filled(store := open_store(**OPTIONS), BLOCK)
    removed = 0
    for id in ids[:6]:
        removed += store.maintain().done.get("blanks_removed", 0)
        memory.forget(id)
    assert 0 < removed < 20


def test_a_user_whose_vectors_are_all_scanned_gets_no_chroma_index(open_store):
    filled(store := open_store(**OPTIONS))
    assert "indexed" not in store.maintain().done


def filters():
    simple = [{"p": {name: value}} for name in ("$eq", "$ne", "$contains", "$not_contains") for value in VALUES]
    ordered = [value for value in VALUES if isinstance(value, int | float | str | date) and not isinstance(value, bool)]
    simple += [{"q": {name: value}} for name in ("$gt", "$gte", "$lt", "$lte") for value in (*ordered, 10**400)]
    rng = random.Random(0)
    simple += [{"q": {name: rng.sample(VALUES, count)}} for name in ("$in", "$nin") for count in (0, 1, 3, 6)]
    return simple + [{name: rng.sample(simple, 2)} for name in ("$and", "$or") for _ in range(40)]


def test_the_index_of_metadata_agrees_with_testing_each_record(open_store):
    memory, ids = filled(store := open_store(**OPTIONS), BLOCK + 60)
    store.maintain()

    def check(wheres):
        with reading(memory._access) as work:
            records = work.tx.memories.after(-1, 10 * BLOCK)
            for where in map(compile_filter, wheres):
                passing = np.flatnonzero(narrowing.passing(work, where)).tolist()
                assert passing == [each.seq for each in records if where(each.metadata)], where.given

    check(filters())
    for value in (1, True):
        memory.update(ids[3], metadata={"p": value})
        check([{"p": 1}, {"p": True}])
    memory.forget(ids[4])
    memory.remember("Parcel late", source="tool", metadata={"p": "a"})
    check(filters()[::5])
    everything = memory.list()
    assert memory.list(where={"p": {"$ne": "a"}}) == [each for each in everything if each.metadata.get("p") != "a"]


def test_a_filter_on_plain_values_reads_no_record_that_it_leaves_out(open_store):
    memory, _ = filled(open_store(**OPTIONS), 40)
    where, statements = compile_filter({"p": {"$in": ["a", True]}, "q": {"$gte": 1}}), []
    with reading(memory._access) as work:
        narrowing.passing(work, where)
        with before_each_statement(statements.append):
            narrowing.passing(work, where)
    assert statements == []
