import pytest

pytest.importorskip("langchain_tests")

from langchain_tests.integration_tests import RetrieversIntegrationTests

from wdma_adapters.langchain import WdmaRetriever


class TestWdmaRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _remembered(self, store, user, memory):
        memory.remember_many([{"text": f"I grow {plant} in my garden."} for plant in ("figs", "mint", "kale", "roses")])
        self.settings = {"store": store, "user": user}

    @property
    def retriever_constructor(self):
        return WdmaRetriever

    @property
    def retriever_constructor_params(self):
        return {**self.settings, "k": 2}

    @property
    def retriever_query_example(self):
        return "What do I grow in my garden?"
