"""A real model's recorded replies. After a change to the prompt, run: make cassettes"""

import pytest

pytest.importorskip("llama_index.llms.openai_like")

import openai

from tests.adapters.recording import runs

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

NO_SERVER = "http://127.0.0.1:9/v1"


@pytest.fixture
def replaying(run, tmp_path):
    with runs.open_store(tmp_path) as store, runs.cassette(runs.CASSETTES / f"{run.__name__}.yaml", "none") as cassette:
        yield store, cassette


@pytest.mark.parametrize("run", runs.RUNS)
async def test_a_real_model_calls_its_tool_with_what_memory_told_it(run, replaying):
    store, cassette = replaying
    calls, answer = await run(store, NO_SERVER)
    assert calls == [{"city": "Lisbon"}]
    assert "24" in answer
    assert cassette.all_played
    assert answer in [item.text for item in store.memory(user="ana").list()]


@pytest.mark.parametrize("run", runs.READINGS)
async def test_a_real_model_as_llm_resolves_a_pronoun_for_a_later_chat(run, replaying):
    store, cassette = replaying
    done, prompt = await run(store, NO_SERVER)
    assert (done["llm_calls"], store.stats().llm_failures, cassette.all_played) == (1, 0, True)
    assert "[reworded] user: My sister Ines lives in Porto now." in prompt
    assert {item.status for item in store.memory(user="ben").list()} == {"current"}


@pytest.mark.parametrize("run", runs.RUNS)
async def test_another_prompt_gets_no_recorded_reply(run, replaying):
    store, cassette = replaying
    with pytest.raises((openai.APIConnectionError, runs.vcr.errors.CannotOverwriteExistingCassetteException)):
        await run(store, NO_SERVER, "Get the weather for the city where I work.")
    assert cassette.play_count == 0


@pytest.mark.parametrize("run", [*runs.RUNS, *runs.READINGS])
def test_a_cassette_holds_no_credentials(run):
    recorded = (runs.CASSETTES / f"{run.__name__}.yaml").read_text().lower()
    assert [word for word in ("authorization", "bearer", "cookie", runs.MODEL["api_key"]) if word in recorded] == []
