"""An agent meets a tool's quirk, recovers, restarts, and gets it right first time.

The scripted model knows the right format only when its prompt tells it.
"""

from tempfile import TemporaryDirectory

from langchain.agents import create_agent

from wdma_adapters.langchain import WdmaMiddleware
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import MemoryStore

attempts = []


def book_room(day: str) -> str:
    """Book a meeting room."""
    attempts.append(day)
    return "Error: day must be in YYYY-MM-DD format" if "/" in day else "Booked."


def decide(prompt):
    if attempts and "/" not in attempts[-1]:
        return "Done."
    return [("book_room", {"day": "2031-06-03" if "YYYY-MM-DD" in prompt else "03/06/2031"})]


with TemporaryDirectory() as folder:
    for request in ["Reserve a room for the third of June.", "Can you get me a meeting room?"]:
        with MemoryStore.open(folder) as store:
            model = ScriptedChatModel(replies=[decide, decide, decide])
            create_agent(model, [book_room], middleware=[WdmaMiddleware(store, user="ana")]).invoke(
                {"messages": request}
            )
            print(request, attempts, store.memory(user="ana").lessons()[0].text, sep="\n  ")
        attempts.clear()
