"""The systems whose speed is compared, each on its defaults but for the embedder."""

import os

from wdma_core.models.embedder import default_embedder


class Embedding:
    """The floor: no system can be faster than its embedder."""

    def __init__(self, folder):
        self.model = default_embedder()

    def load(self, user, texts):
        self.model.embed(texts)

    def recall(self, user, text):
        self.model.embed_query(text)

    remember = recall

    def close(self):
        pass


class Wdma:
    def __init__(self, folder):
        from wdma_core import MemoryStore

        self.store = MemoryStore.open(folder)
        self.close = self.store.close

    def load(self, user, texts):
        self.store.memory(user=user).remember_many({"text": text} for text in texts)
        self.store.maintain()

    def recall(self, user, query):
        return self.store.memory(user=user).recall(query)

    def remember(self, user, text):
        self.store.memory(user=user).remember(text)


def langchain_embeddings():
    from langchain_core.embeddings import Embeddings

    class MiniLM(Embeddings):
        def embed_documents(self, texts):
            return default_embedder().embed(texts).tolist()

        def embed_query(self, text):
            return default_embedder().embed_query(text).tolist()

    return MiniLM()


class LangchainChroma(Embedding):
    def __init__(self, folder):
        from langchain_chroma import Chroma

        self.chroma = Chroma("memories", langchain_embeddings(), persist_directory=folder)

    def load(self, user, texts):
        self.chroma.add_texts(texts, [{"user": user}] * len(texts))

    def recall(self, user, query):
        return self.chroma.similarity_search(query, k=20, filter={"user": user})

    def remember(self, user, text):
        self.load(user, [text])


class Mem0(Embedding):
    def __init__(self, folder):
        os.environ["MEM0_DIR"] = folder
        from mem0 import Memory

        self.memory = Memory.from_config(
            {
                "vector_store": {"provider": "chroma", "config": {"path": f"{folder}/chroma"}},
                "embedder": {"provider": "langchain", "config": {"model": langchain_embeddings()}},
                "llm": {"provider": "openai", "config": {"api_key": "never used, since infer is off"}},
                "history_db_path": f"{folder}/history.db",
            }
        )

    def load(self, user, texts):
        self.memory.add([{"role": "user", "content": text} for text in texts], user_id=user, infer=False)

    def recall(self, user, query):
        return self.memory.search(query, filters={"user_id": user})

    def remember(self, user, text):
        self.load(user, [text])


SYSTEMS = {"WDMA": Wdma, "mem0": Mem0, "langchain-chroma": LangchainChroma, "embedding alone": Embedding}
