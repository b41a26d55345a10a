"""Record the cassettes again: python -m tests.adapters.recording

Needs llama.cpp's llama-server on PATH. The first run downloads a 3.4 GB model and converts it.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from tests.adapters.recording import runs
from tests.adapters.recording.local_model import serving

runs.CASSETTES.mkdir(exist_ok=True)
with serving() as base_url:
    for run in runs.RUNS:
        with tempfile.TemporaryDirectory() as folder, runs.open_store(Path(folder, "store")) as store:
            recorded = Path(folder, f"{run.__name__}.yaml")
            with runs.cassette(recorded, "all"):
                print(run.__name__, *asyncio.run(run(store, base_url)), flush=True)
            shutil.copy(recorded, runs.CASSETTES)
