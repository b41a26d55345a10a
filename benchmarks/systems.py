"""The systems whose speed is compared, each on its defaults but for the embedder.

The peers' processes import nothing of WDMA, so that its modules do not count towards their memory or their start.
"""

import json
import os
from pathlib import Path

import numpy as np
from langchain.agents import create_agent
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import GenericFakeChatModel
from langgraph.checkpoint.memory import InMemorySaver

MODEL_FOLDER = "WDMA_MODEL_DIR"


class MiniLM(Embeddings):
    """WDMA's default embedder, run the way that WDMA runs it."""

    def __init__(self):
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        folder, options = Path(os.environ[MODEL_FOLDER]), onnxruntime.SessionOptions()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        options.intra_op_num_threads = min(4, cores)
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(str(folder / "onnx" / "model_quantized.onnx"), options)
        settings = json.loads((folder / "tokenizer.json").read_bytes()) | {"padding": None, "truncation": None}
        tokenizer = Tokenizer.from_str(json.dumps(settings))
        self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        ids = np.array([list(self.tokenizer.encode(text).ids)[:256]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total = self.session.run(None, feed)[0][0].sum(axis=0)
        return (total / np.linalg.norm(total)).tolist()


class System:
    """A turn is a recall, the agent's run and a write of both messages. The agent's model answers at once."""

    def __init__(self, middleware=()):
        self.answers = []
        model = GenericFakeChatModel(messages=iter(self.answers.pop, None))
        self.agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())

    def run_agent(self, user, chat, prompt, answer):
        self.answers.append(answer)
        self.agent.invoke({"messages": prompt}, {"configurable": {"thread_id": f"chat {chat}", "user_id": user}})

    def turn(self, user, chat, said, answer):
        self.run_agent(user, chat, f"{self.recall(user, said)}\n{said}", answer)
        self.load(user, [said, answer])

    def fill(self, user, texts):
        self.load(user, texts)

    def remember(self, user, text):
        self.load(user, [text])

    def close(self):
        pass


class Embedding(System):
    """The floor: no system can be faster than its embedder."""

    def __init__(self, folder):
        super().__init__()
        self.model = MiniLM()

    def fill(self, user, texts):
        pass

    def load(self, user, texts):
        self.model.embed_documents(texts)

    def recall(self, user, query):
        self.model.embed_query(query)
        return ""


class Wdma(System):
    """A write returns once the judge has read it, so each call's time holds all the work that it causes."""

    revises = True

    def __init__(self, folder):
        from wdma_adapters.langchain import WdmaMiddleware
        from wdma_core import MemoryStore, Policy

        self.unjudged = Policy(revision={"enabled": False})
        self.store = MemoryStore.open(folder, policy=Policy() if self.revises else self.unjudged)
        self.close = self.store.close
        super().__init__([WdmaMiddleware(self.store)])

    def fill(self, user, texts):
        self.store.memory(user=user, policy=self.unjudged).remember_many({"text": text} for text in texts)
        self.store.maintain()

    def load(self, user, texts):
        self.store.memory(user=user).remember_many({"text": text} for text in texts)

    def recall(self, user, query):
        return self.store.memory(user=user).recall(query).text

    def remember(self, user, text):
        self.store.memory(user=user).remember(text)

    turn = System.run_agent


class WdmaWithoutRevision(Wdma):
    revises = False


class LangchainChroma(System):
    def __init__(self, folder):
        from langchain_chroma import Chroma

        super().__init__()
        self.chroma = Chroma("memories", MiniLM(), persist_directory=folder)

    def load(self, user, texts):
        self.chroma.add_texts(texts, [{"user": user}] * len(texts))

    def recall(self, user, query):
        found = self.chroma.similarity_search(query, k=20, filter={"user": user})
        return "\n".join(each.page_content for each in found)


class Mem0(System):
    def __init__(self, folder):
        os.environ["MEM0_DIR"] = folder
        from mem0 import Memory

        super().__init__()
        self.memory = Memory.from_config(
            {
                "vector_store": {"provider": "chroma", "config": {"path": f"{folder}/chroma"}},
                "embedder": {"provider": "langchain", "config": {"model": MiniLM()}},
                "llm": {"provider": "openai", "config": {"api_key": "never used, since infer is off"}},
                "history_db_path": f"{folder}/history.db",
            }
        )

    def load(self, user, texts):
        self.memory.add([{"role": "user", "content": text} for text in texts], user_id=user, infer=False)

    def recall(self, user, query):
        return "\n".join(each["memory"] for each in self.memory.search(query, filters={"user_id": user})["results"])


SYSTEMS = {
    "WDMA": Wdma,
    "WDMA without revision": WdmaWithoutRevision,
    "mem0": Mem0,
    "langchain-chroma": LangchainChroma,
    "embedding alone": Embedding,
}
