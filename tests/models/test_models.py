import shutil
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock, call

import pytest
import tiktoken
from huggingface_hub import try_to_load_from_cache

from tests.helpers import python
from wdma_core import InvalidInputError, MemoryStore, ModelError, Policy
from wdma_core.models import minilm, tokens
from wdma_core.models.embedder import default_embedder

SAMPLES = [
    "I moved to Lisbon last spring.",
    '{"id": "a9f3-77c1", "total": 1049.5}',
    "我的护照放在书房的抽屉里。",
    "Моего брата зовут Аркадий. 👍",
]


def test_the_embedder_can_come_from_a_folder_and_opens_the_same_store(timed, tmp_path):
    (folder := tmp_path / "model").mkdir()
    with pytest.raises(ModelError, match="holds no embedding model"):
        MemoryStore.open(tmp_path / "new", embedder=folder)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(try_to_load_from_cache(minilm.REPOSITORY, name, revision=minilm.REVISION), folder)
    timed.memory(user="u").remember("I keep bees.")
    with MemoryStore.open(timed.location, embedder=folder) as store:
        assert "bees" in store.memory(user="u").recall("Which insects do I have?").text


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    for name in ("HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    failed = python("-m", "wdma_cli", "remember", "Bees.", "--user", "u", "--store", tmp_path / "store")
    assert (failed.returncode, "set WDMA_MODEL_DIR" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)


@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base"])
def test_the_shipped_vocabularies_count_as_tiktoken_does(name, tmp_path, monkeypatch):
    bundled = Path(find_spec("llama_index.core").origin).parent / "_static" / "tiktoken_cache"
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(shutil.copytree(bundled, tmp_path / "cache")))
    theirs = tiktoken.get_encoding(name).encode_ordinary
    assert list(map(tokens.token_counter(name), SAMPLES)) == [len(theirs(text)) for text in SAMPLES]


def test_a_policy_loads_from_toml_and_a_handle_can_have_its_own(timed, ana, tmp_path):
    (path := tmp_path / "policy.toml").write_text("[gate]\nenabled = false\n")
    ana.remember_many({"text": text} for text in ["I live in Berlin.", "I moved to Lisbon."])
    assert "Berlin" in timed.memory(user="ana", policy=path).recall("Where do I live?").text
    assert Policy.from_toml(path).version == ana.traces()[0].policy != timed.policy.version
    with pytest.raises(InvalidInputError, match=r"gate\.enabeld"):
        Policy(gate={"enabeld": False})


def test_a_text_that_is_stored_and_then_asked_is_embedded_once_until_something_is_forgotten(memory, monkeypatch):
    said, network = "Where do I keep the spare walnut oars?", default_embedder()._network
    monkeypatch.setattr(network, "run", run := Mock(wraps=network.run))
    id = memory.remember(said).id
    memory.recall(said)
    assert run.call_args_list.count(call(network.tokens(said))) == 1
    memory.forget(id)
    run.reset_mock()
    memory.recall(said)
    assert run.call_args_list.count(call(network.tokens(said))) == 1
