import gc
import itertools
import os

import pytest
from hypothesis import settings

from tests import repeats, servers, slow_calls
from tests.helpers import Clock
from wdma_core import MemoryStore, Policy
from wdma_core.models import network

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

if os.environ.get("PYTEST_XDIST_WORKER"):
    network._cores = lambda: 1  # the other workers have the other cores

_numbers = itertools.count()
QUIET = Policy(upkeep={"background": False})


def pytest_configure():
    """Not on import, since benchmarks import this module too."""
    if folder := servers.memory_folder():  # every write is synced, and a disk would keep the tests waiting
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", folder)
    repeats.run_each_input_once()
    slow_calls.watch()


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all the frameworks' objects
    gc.set_threshold(20_000)


def pytest_generate_tests(metafunc):
    has = metafunc.definition.get_closest_marker
    if (both := has("both_databases")) and not has("sqlite_only") and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "servers" if both.kwargs.get("chroma") else "postgresql"])


@pytest.fixture(autouse=True)
def nothing_slow_in_a_transaction():
    yield
    found, slow_calls.found[:] = slow_calls.found[:], []
    assert not found, f"A slow call was made in a transaction:\n{found[0]}"


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(scope="session")
def sqlite_store(tmp_path_factory):
    with MemoryStore.open(tmp_path_factory.mktemp("shared")) as opened:
        yield opened


@pytest.fixture(scope="session")
def postgresql_store(postgres):
    with MemoryStore.open(postgres.new_database()) as opened:
        yield opened


@pytest.fixture(scope="session")
def servers_store(postgres, chroma_url):
    with MemoryStore.open(postgres.new_database(), chroma=chroma_url) as opened:
        yield opened


@pytest.fixture
def store(database, request):
    """One store for the tests that need only a user of their own."""
    return request.getfixturevalue(f"{database}_store")


@pytest.fixture
def user():
    return f"user{next(_numbers)}@example.com"


@pytest.fixture
def memory(store, user):
    return store.memory(user=user)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_store(database, request, tmp_path, clock):
    """Opens this test's own store on a clock that it moves. Upkeep runs only when it says so."""
    opened = []

    own = tmp_path / "store" if database == "sqlite" else request.getfixturevalue("postgres").new_database()
    usual = {"chroma": request.getfixturevalue("chroma_url")} if database == "servers" else {}

    def open_(location=own, *, policy=None, **options):
        options = usual | options
        opened.append(MemoryStore.open(location, clock=clock, policy=QUIET.but(**policy or {}), **options))
        return opened[-1]

    yield open_
    for each in opened:
        each.close()


@pytest.fixture
def timed(open_store):
    return open_store()


@pytest.fixture
def ana(timed):
    return timed.memory(user="ana")


def _needs(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed, so its tests did not run")


@pytest.fixture(scope="session")
def postgres():
    _needs(servers.postgres_programs(), "PostgreSQL")
    with servers.Postgres(syncs=False) as server:
        yield server


@pytest.fixture(scope="session")
def chroma_url(tmp_path_factory):
    with servers.Chroma(tmp_path_factory.mktemp("chroma")) as server:
        yield server.url


@pytest.fixture
def pgbouncer(postgres):
    _needs(servers.pgbouncer(), "PgBouncer")
    with postgres.pooled(postgres.new_database()) as url:
        yield url


@pytest.fixture(scope="session")
def chromium():
    _needs(servers.chromium(), "Chromium")
    return servers.chromium()
