import shutil
import tempfile
from pathlib import Path

from tests.helpers import Clock
from tests.lessons.released import DETOURS, HONEST, LEDGER, POLICY, REQUEST, play
from wdma_core import MemoryStore, Policy

with tempfile.TemporaryDirectory() as folder:
    with MemoryStore.open(folder, clock=Clock(), policy=Policy(**POLICY, upkeep={"background": False})) as store:
        for user, times in (("ana", 2), ("ben", 1), ("dee", 1)):
            for name, steps in (DETOURS | {"honest": HONEST}).items():
                play(store.memory(user=user, project="shop"), steps, name, times)
        for user in ("ana", "cai"):
            text = store.memory(user=user, project="shop").recall(f"{REQUEST} with cancel_order refund reschedule").text
            assert text.count("What worked") == 3, "This must be run with the first release."
    shutil.copy(Path(folder, "ledger.sqlite3"), LEDGER)
