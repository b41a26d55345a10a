import itertools

import pytest

from wdma_core import MemoryStore

_numbers = itertools.count()


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    """One store for all, since each test has users of its own."""
    with MemoryStore.open(tmp_path_factory.mktemp("adapters")) as opened:
        yield opened


@pytest.fixture
def user():
    return f"user{next(_numbers)}@example.com"


@pytest.fixture
def memory(store, user):
    return store.memory(user=user)
