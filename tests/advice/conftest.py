from collections import Counter

import pytest

from tests.conftest import QUIET
from tests.helpers import Clock
from wdma_core import MemoryStore
from wdma_core.advice.feature import FEATURE
from wdma_core.kernel.feature import Visit


@pytest.fixture(scope="session")
def quiet_store(tmp_path_factory):
    policy = QUIET.but(revision={"llm_calls_per_hour": 1000})
    with MemoryStore.open(tmp_path_factory.mktemp("advice"), clock=Clock(), policy=policy) as opened:
        yield opened


@pytest.fixture
def upkeep(quiet_store, user):
    """Runs the LLM's job for this test's user alone, since `maintain` would visit every earlier test's too."""
    return lambda: sum(FEATURE.jobs[0].steps(Visit(quiet_store.memory(user)._access, True, [])), Counter())


@pytest.fixture
def with_llm(quiet_store, user):
    return lambda llm, **labels: quiet_store.memory(user, llm=llm, **labels)
