"""What a feature declares is all that it stores, and erasure and export follow the declaration."""

import json
import pkgutil
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

import wdma_core
from tests.storage import released
from wdma_core.kernel.feature import OnErase
from wdma_core.kernel.work import reading
from wdma_core.pipeline.features import COLLECTIONS, FEATURES, STATE
from wdma_core.storage.documents import Collection
from wdma_core.storage.owners import OwnerState

OUTLIVES_ERASURE = {
    "document_edits",
    "forgot_at",
    "erased_at",
    "latest",
    *("consents", "message_keys"),
    *("traces", "head", "pruned", "anchor"),
    *("next_seq", "revision", "removals", "index_generation", "chat_edits"),
}


def in_the_core(kind):
    found = pkgutil.walk_packages(wdma_core.__path__, "wdma_core.")
    modules = [import_module(each.name) for each in found if ".migrations." not in each.name]
    return [value for module in modules for value in vars(module).values() if isinstance(value, kind)]


def state_of(memory):
    with reading(memory._access) as work:
        return work.state


def test_every_field_of_an_owners_state_is_declared_by_exactly_one_feature():
    assert Counter(name for feature in FEATURES for name in feature.state) == Counter(list(OwnerState.model_fields))


def test_every_collection_is_declared_by_exactly_one_feature():
    declared = Counter(each.name for feature in FEATURES for each in feature.collections)
    assert declared == Counter({each.name for each in in_the_core(Collection)})


def test_every_feature_is_listed():
    assert set(map(id, in_the_core(type(FEATURES[0])))) == set(map(id, FEATURES))


def test_only_counters_the_trace_chain_and_refusals_outlive_an_erasure():
    assert {name for name, fate in STATE.items() if fate.on_erase is OnErase.KEEP} == OUTLIVES_ERASURE


@pytest.mark.both_databases
def test_an_erased_user_has_the_state_of_a_new_one_and_no_document(timed, ana, clock):
    released.fill(timed, clock)
    ana.remember("I keep two goats.")
    before = state_of(ana)
    ana.erase()
    after, new = state_of(ana), OwnerState()
    left = {name for name in OwnerState.model_fields if getattr(after, name) != getattr(new, name)}
    positions = {name for name in left - OUTLIVES_ERASURE if getattr(after, name) == after.next_seq}
    assert (left - OUTLIVES_ERASURE - positions, after.salt == before.salt) == ({"salt"}, False)
    assert ana.export()["documents"] == []


def test_an_export_holds_the_declared_state_and_no_collection_of_this_store_alone(timed, ana, clock):
    released.fill(timed, clock)
    export = json.loads(json.dumps(ana.export()))
    assert set(export["state"]) == {name for name, fate in STATE.items() if fate.exported}
    exported = {each["collection"] for each in export["documents"]}
    assert set(released.collections_in(Path(timed.location))) - exported == {"pages", "opinions", "courses"}
    assert not COLLECTIONS["pages"][0].exported
