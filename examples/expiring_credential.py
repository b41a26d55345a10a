"""A credential nears its expiry, which sets off a chain of two triggers."""

from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory

from wdma_core import MemoryStore

now = datetime(2031, 1, 1, tzinfo=UTC)

with TemporaryDirectory() as folder, MemoryStore.open(folder, clock=lambda: now) as store:
    store.register_handler("page", lambda firing: print(f"Paging whoever looks after {firing.user}."))
    memory = store.memory(user="ops")
    id = memory.remember("The gateway's certificate is valid.", expires=now + timedelta(days=90)).id
    memory.add_trigger("expiry", {"do": "tag", "value": "renew"}, memory_id=id, before=timedelta(days=7))
    memory.add_trigger(
        "tagged",
        {"do": "alert", "value": "The gateway's certificate expires within a week."},
        {"do": "call", "value": "page"},
        tag="renew",
    )
    now += timedelta(days=85)
    print(memory.recall("What should I do today?").text)
