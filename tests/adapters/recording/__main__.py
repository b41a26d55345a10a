"""Record the cassettes again: python -m tests.adapters.recording [NAME ...]

Needs llama.cpp's llama-server on PATH. The first run downloads a 3.4 GB model and converts it.
"""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from tests.adapters.recording import runs
from tests.adapters.recording.local_model import serving

runs.CASSETTES.mkdir(exist_ok=True)
with serving() as base_url:
    for run in (each for each in (*runs.RUNS, *runs.READINGS) if each.__name__ in sys.argv or not sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder, runs.open_store(Path(folder, "store")) as store:
            recorded = Path(folder, f"{run.__name__}.yaml")
            with runs.cassette(recorded, "all"):
                print(run.__name__, *asyncio.run(run(store, base_url)), flush=True)
            shutil.copy(recorded, runs.CASSETTES)
