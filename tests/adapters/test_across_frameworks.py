import subprocess
import sys

import pytest

from tests.adapters.ways import way
from wdma_adapters.stores import open_store
from wdma_core import MemoryStore

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.mark.parametrize(("first", "second"), [("middleware", "function_agent"), ("react_agent", "executor")])
def test_what_one_framework_learned_the_other_recalls_after_a_restart(tmp_path, first, second):
    with MemoryStore.open(tmp_path) as store:
        way(first, store).ask("ana", "I am allergic to walnuts.")
    with open_store(tmp_path):
        assert "walnuts" in way(second, tmp_path).ask("ana", "What am I allergic to?").recalled


def test_a_named_chat_goes_on_in_the_other_framework(store, user):
    def pay(amount: int) -> str:
        """Pay."""
        return "Paid."

    way("function_agent", store, [pay], session="s").ask(user, "Pay up.", [("pay", {"amount": 3})], "Done.")
    [prompt] = way("executor", store, session="s").ask(user, "Thanks!").prompts
    assert prompt[1:5] == ["Pay up.", "", "Paid.", "Done."]


def test_adapters_given_one_location_share_one_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_store("memory") as store:
        assert open_store(tmp_path / "memory") is store


def test_the_packages_import_without_their_frameworks_and_name_the_extra():
    program = """
import sys
sys.modules.update(langchain_core=None, langchain_classic=None, llama_index=None)
from wdma_adapters import langchain, llamaindex
for package in langchain, llamaindex:
    try:
        package.WdmaRetriever
    except ImportError as error:
        print(type(error).__name__, error)
"""
    first, second = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert first.startswith("MissingExtraError") and "[langchain]" in first
    assert second.startswith("MissingExtraError") and "[llamaindex]" in second
