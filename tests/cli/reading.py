"""Reads a file as `wdma import` does, without a store."""

from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from wdma_cli.importing.command import surveyed
from wdma_cli.importing.plan import Ready
from wdma_cli.importing.rows import Options, Rejected
from wdma_core import Policy
from wdma_core.conversation import transcripts

SAMPLES = Path(__file__).parent / "samples"


def saved(folder, content, name="chat.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(location, **options):
    with ExitStack() as stack:
        plan = surveyed(str(location), Options(**options), stack)
        entries = list(plan.messages())
    ready = [entry for entry in entries if isinstance(entry, Ready)]
    return SimpleNamespace(
        messages=[entry.message for entry in ready],
        turns=[(entry.message.get("role"), entry.message.get("content")) for entry in ready],
        times=[entry.message.get("at") for entry in ready],
        sessions=[entry.session for entry in ready],
        rejected={entry.place: entry.cause for entry in entries if isinstance(entry, Rejected)},
        left_out={why.name.lower(): count for why, count in plan.left_out.items()},
    )


def parsed(messages):
    return transcripts.parse(messages, "chat", datetime(2030, 1, 1, tzinfo=UTC), Policy())


def heard(messages):
    """Returns whose words the core takes each message for, with the words. A call is its name and arguments."""
    said = []
    for message, draft in parsed(messages):
        said += [(draft.source.value, draft.text)] * bool(draft.text and not message.answers)
        said += [("call", call.name, call.arguments) for call in message.calls]
        if message.answers:
            said.append((message.status or "result", message.answers.name, draft.text))
    return said
