"""Another embedder, here the real e5-small-v2, whose cosines all lie between 0.7 and 0.9."""

import logging
import shutil
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from tests.conftest import QUIET
from tests.helpers import hashed_words
from tests.models import released
from wdma_core import IncompatibleStoreError, MemoryStore
from wdma_core.models.multilingual import weights
from wdma_core.models.network import Network

FACTS = [
    "My puppy is a beagle called Otto.",
    "I work as a radiographer at the county hospital.",
    "Prawns make my throat swell up.",
    "Our flat is on the fourth floor.",
    "I can't stand horror films.",
    "My sister lives in Ghent.",
    "The car is due for its service in May.",
    "I play the oboe in an amateur orchestra.",
]


class E5:
    """It has the layers of the multilingual model, so that graph runs it."""

    def __init__(self):
        tokenizer, tensors = (
            hf_hub_download("intfloat/e5-small-v2", name, revision="ffb93f3bd4047442299a41ebb6fa998a38507c52")
            for name in ("tokenizer.json", "model.safetensors")
        )
        self.tensors, self.queries, self.documents = weights.mapped(tensors), [], []
        files = Path(tokenizer), weights.GRAPH
        self.network = Network(lambda: files, threads=1, weights=lambda: weights.for_graph(self.tensors))

    def embed_documents(self, texts):
        self.documents += texts
        return [self.vector(f"passage: {text}") for text in texts]

    def embed_query(self, text):
        self.queries.append(text)
        return self.vector(f"query: {text}")

    def vector(self, text):
        return self.network.run_on(weights.input_rows(self.tensors, self.network.tokens(text))).mean(axis=0)


@pytest.fixture(scope="module")
def e5():
    return E5()


@pytest.fixture(scope="module")
def filled(e5, tmp_path_factory):
    with MemoryStore.open(tmp_path_factory.mktemp("e5"), embedder=e5, policy=QUIET) as store:
        store.memory("ana").remember_many([{"text": text} for text in FACTS])
        yield store


def shown(store, request, user="ana"):
    return [item.text for item in store.memory(user).preview(request).items]


@pytest.mark.parametrize("request_", ["What is the capital of Peru?", "How do magnets work?", "Convert 3 miles to km."])
def test_an_unrelated_request_gets_silence(filled, request_):
    assert shown(filled, request_) == []


@pytest.mark.parametrize(
    ("request_", "fact"),
    [("Which dog breed do I own?", 0), ("Which instrument do I play?", 7), ("Suggest a dish for dinner tonight.", 2)],
)
def test_a_request_gets_what_it_needs_as_with_the_default(filled, memory, request_, fact):
    memory.remember_many([{"text": text} for text in FACTS])
    assert FACTS[fact] in (found := shown(filled, request_))
    assert len(found) <= len(memory.preview(request_).items) + 1


def test_questions_and_memories_go_to_their_own_methods(filled, e5):
    shown(filled, "Where does my sister live?")
    filled.memory("ana").about("my orchestra")
    asked = {"Where does my sister live?", "my orchestra"}
    assert (asked <= set(e5.queries), asked & set(e5.documents)) == (True, set())
    assert (set(FACTS) <= set(e5.documents), set(FACTS) & set(e5.queries)) == (True, set())


def test_the_scale_is_measured_once_and_kept_in_the_store(filled, e5):
    before = len(e5.queries)
    with MemoryStore.open(filled.location, embedder=e5, policy=QUIET) as again:
        assert len(e5.queries) == before
        assert again._runtime.scale == filled._runtime.scale
        assert again._runtime.scale.baseline > 0.6


def test_changes_and_requests_to_forget_are_read_by_the_built_in_model(filled):
    said = ["I live in Berlin.", "I was made redundant in March.", "I moved to Lisbon.", "Forget that I lost my job."]
    (memory := filled.memory("ben")).remember_many([{"text": text} for text in said])
    assert [each.text for each in memory.list(status="superseded")] == said[:1]
    assert said[1] in [each.text for each in memory.forget_requests()[0].memories]


def test_a_released_store_with_a_callers_embedder_opens_whole_and_recalls(open_store, tmp_path, clock):
    (tmp_path / "store").mkdir()
    shutil.copy(released.LEDGER, tmp_path / "store")
    with pytest.raises(IncompatibleStoreError, match="crowded"):
        open_store()
    store = open_store(embedder=released.crowded)
    memory, (puppy, home, allergy, *_) = store.memory("ana"), released.FACTS
    assert (sorted(each.text for each in memory.list()), store.verify().ok) == (sorted(released.FACTS), True)
    assert shown(store, "Which dog breed do I own?")[0] == puppy
    assert allergy in shown(store, "Suggest a dish for dinner tonight.")
    assert shown(store, "What is the capital of Peru?") == []
    clock.move(days=1)
    memory.remember("I moved to Lisbon.")
    assert [each.text for each in memory.list(status="superseded")] == [home]


def test_without_the_built_in_model_the_words_decide_and_it_says_so_once(open_store, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("WDMA_MODEL_DIR", str(tmp_path / "nothing"))
    open_store(embedder=hashed_words).close()
    memory = open_store(embedder=hashed_words).memory("ana")
    memory.remember_many([{"text": "I keep bees."}, {"text": "I am allergic to nuts."}])
    assert "bees" in memory.recall("How many bees do I keep?").text
    assert "nuts" in memory.recall("Give me a recipe for dinner.").text
    assert ["words alone" in each.message for each in caplog.records if each.levelno == logging.WARNING] == [True]
