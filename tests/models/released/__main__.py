import shutil
import tempfile
from pathlib import Path

from tests.helpers import Clock
from tests.models.released import FACTS, LEDGER, crowded
from wdma_core import MemoryStore, Policy

with tempfile.TemporaryDirectory() as folder:
    with MemoryStore.open(
        folder, embedder=crowded, clock=Clock(), policy=Policy(upkeep={"background": False})
    ) as store:
        assert store.stats().format == 1, "This must be run with the first release."
        store.memory(user="ana").remember_many([{"text": text} for text in FACTS])
    shutil.copy(Path(folder, "ledger.sqlite3"), LEDGER)
