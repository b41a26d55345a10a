"""Run another benchmark with another embedder in place of the default.

    pip install torch transformers && python -m benchmarks.embedders intfloat/e5-small-v2 benchmarks.critical [...]

The model is any on Hugging Face whose vector is the mean of its tokens. Its vectors are kept on disk between runs.
"""

import runpy
import sys
from functools import cached_property
from unittest.mock import patch

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.multilingual.vectors import kept
from wdma_core.api import store
from wdma_core.models.embedder import as_embedder


class Transformer:
    """Has the methods of a LangChain embedder."""

    def __init__(self, name):
        self.name = name
        self.prefixes = ("passage: ", "query: ") if "e5-" in name else ("", "")

    def embed_documents(self, texts):
        return [self._vector(self.prefixes[0] + text) for text in texts]

    def embed_query(self, text):
        return self._vector(self.prefixes[1] + text)

    @cached_property
    def _parts(self):
        return AutoTokenizer.from_pretrained(self.name), AutoModel.from_pretrained(self.name)

    def _vector(self, text):
        def computed():
            tokenizer, model = self._parts
            with torch.no_grad():
                return model(**tokenizer(text, truncation=True, return_tensors="pt"))[0][0].mean(0).numpy()

        return kept(f"{self.name} {text}", computed)


if __name__ == "__main__":
    model, sys.argv = Transformer(sys.argv[1]), sys.argv[2:]
    with patch.object(store, "as_embedder", lambda given, _: as_embedder(given or model, 600)):
        run = runpy.run_path if sys.argv[0].endswith(".py") else runpy.run_module
        run(sys.argv[0], run_name="__main__")
