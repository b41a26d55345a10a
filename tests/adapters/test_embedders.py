"""The frameworks' own embedder classes as `embedder=`. Each is backed by the default model, so recall is real."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from langchain_core.embeddings import Embeddings

from tests.adapters.ways import way
from wdma_adapters.langchain import WdmaMemory
from wdma_core import MemoryStore, ModelError
from wdma_core.models.embedder import default_embedder

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def vectors(texts):
    return default_embedder().embed(list(texts)).tolist()


class Flaky(Embeddings):
    is_down = False

    def embed_documents(self, texts):
        if self.is_down:
            raise ConnectionError("the embedding service is down")
        return vectors(texts)

    def embed_query(self, text):
        return self.embed_documents([text])[0]


class EmbeddingApi(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        rows = [{"index": n, "embedding": row} for n, row in enumerate(vectors(texts))]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": rows}).encode())


@pytest.fixture
def openai_embeddings():
    kind = pytest.importorskip("langchain_openai").OpenAIEmbeddings
    with ThreadingHTTPServer(("127.0.0.1", 0), EmbeddingApi) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield kind(base_url=f"http://127.0.0.1:{server.server_port}", api_key="none", check_embedding_ctx_length=False)
        server.shutdown()


@pytest.fixture
def llamaindex_embedding():
    class Local(pytest.importorskip("llama_index.core.embeddings").BaseEmbedding):
        def _get_text_embedding(self, text):
            return vectors([text])[0]

        _get_query_embedding = _get_text_embedding

        async def _aget_query_embedding(self, query):
            return self._get_text_embedding(query)

    return Local(model_name="local")


@pytest.fixture
def chroma_function():
    class Local(pytest.importorskip("chromadb").EmbeddingFunction):
        def __call__(self, input):
            return vectors(input)

    return Local()


@pytest.mark.parametrize("embedder", ["openai_embeddings", "llamaindex_embedding", "chroma_function"])
def test_a_frameworks_embedder_finds_by_meaning_after_a_restart(request, tmp_path, embedder):
    embedder = request.getfixturevalue(embedder)
    with MemoryStore.open(tmp_path, embedder=embedder) as store:
        store.memory(user="ana").remember_many([{"text": "My puppy is a beagle."}, {"text": "Taxes are due in May."}])
    with MemoryStore.open(tmp_path, embedder=embedder) as store:
        assert "beagle" in store.memory(user="ana").recall("Which dog breed do I own?").items[0].text


def test_an_embedder_outage_raises_or_is_skipped_and_the_chat_goes_on(tmp_path):
    embedder = Flaky()
    with MemoryStore.open(tmp_path, embedder=embedder) as store:
        embedder.is_down = True
        with pytest.raises(ModelError):
            way("executor", store).ask("ana", "I keep bees.")
        chat = WdmaMemory(store=store, user="ana", on_outage="skip")
        chat.save_context({"input": "I keep hens."}, {"output": "Nice."})
        assert chat.load_memory_variables({"input": "What do I keep?"}) == {"history": "Human: I keep hens.\nAI: Nice."}


def test_a_chat_held_through_a_storage_outage_is_written_once_the_store_is_back(tmp_path):
    store = MemoryStore.open(tmp_path)
    store.close()
    chat = WdmaMemory(store=store, user="ana", session="s", on_outage="skip")
    chat.save_context({"input": "Hi."}, {"output": "Hello."})
    assert chat.buffer == "Human: Hi.\nAI: Hello."
    with MemoryStore.open(tmp_path) as chat.store:
        chat.save_context({"input": "Bye."}, {"output": "Ciao."})
        assert len(WdmaMemory(store=chat.store, user="ana", session="s").chat_memory.messages) == 4
