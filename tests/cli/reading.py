"""Reads a file as `wdma import` does, without a store."""

from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from wdma_cli.importing.plan import Plan, Ready
from wdma_cli.importing.rows import Options, Rejected
from wdma_cli.importing.sources import open_source

SAMPLES = Path(__file__).parent / "samples"


def saved(folder, content, name="chat.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(location, **options):
    with ExitStack() as stack:
        source = open_source(str(location), Options(**options), stack)
        entries = list(Plan.survey(source, Options(**options)).messages())
    ready = [entry for entry in entries if isinstance(entry, Ready)]
    return SimpleNamespace(
        messages=[entry.message for entry in ready],
        turns=[(entry.message["role"], entry.message["content"]) for entry in ready],
        times=[entry.message.get("at") for entry in ready],
        sessions=[entry.session for entry in ready],
        rejected={entry.place: entry.cause for entry in entries if isinstance(entry, Rejected)},
    )
