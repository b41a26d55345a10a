"""The five systems. All get the same texts, sources, embedder and budget, and no labels."""

import json
import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from unittest.mock import patch
from uuid import uuid4

from wdma_core.models.minilm import MiniLM
from wdma_core.models.network import Network
from wdma_core.models.tokens import token_counter
from wdma_core.records.memory import record_id

BUDGET = 300
TOP_K = 5
count_tokens = token_counter("o200k_base")
EMBEDDER = MiniLM()


def models_asked_once():
    """Return a context in which each network runs once on an input, so that telling a story again costs little."""
    answer = cache(Network.run)
    return patch.object(Network, "run", lambda network, ids: answer(network, tuple(ids)))


@cache
def vector(text):
    return EMBEDDER.embed_query(text)


class Clock:
    now = datetime(2025, 1, 1, 9, tzinfo=UTC)

    def __call__(self):
        return self.now


@dataclass
class Note:
    text: str
    at: datetime
    origin: str | None
    strength: float = 1.0


class System:
    def __init__(self):
        self.clock = Clock()

    def wait(self, days):
        self.clock.now += timedelta(days=days)

    def wait_until(self, time):
        self.wait((time - self.clock.now) / timedelta(days=1))


class NoMemory(System):
    def __init__(self):
        super().__init__()
        self.notes, self.last = [], []

    def say(self, text, source="user", origin=None):
        self.notes.append(Note(text, self.clock.now, origin))

    def converse(self, messages):
        for message in messages:
            if message.get("tool_calls"):
                function = message["tool_calls"][0]["function"]
            elif message["role"] == "tool":
                self.say(f"{function['name']}({json.loads(function['arguments'])}): {message['content']}")
            else:
                self.say(message["content"])

    def retract(self, origin):
        self.notes = [note for note in self.notes if note.origin != origin]

    def outcome(self, text, *, held):
        pass

    def weight(self, value):
        """How much the system believes a value, where it keeps such a number."""
        return 0.0

    def training_episodes(self):
        return set()

    def ask(self, query, budget=BUDGET):
        return self.look(query, budget)

    def look(self, query, budget):
        lines, self.last = [], []
        for note in self.choose(query):
            line = f"{note.at:%Y-%m-%d}: {' '.join(note.text.split())}"
            if count_tokens("\n".join([*lines, line])) <= budget:
                lines.append(line)
                self.last.append(note)
        return "\n".join(lines)

    def choose(self, query):
        return []


class PlainRag(NoMemory):
    def choose(self, query):
        return sorted(self.notes, key=lambda note: -self.score(note, query))[:TOP_K]

    def score(self, note, query):
        return float(vector(note.text) @ vector(query))


class Permanent(PlainRag):
    """Never forgets, even on request, and fills the budget with the best matches."""

    def retract(self, origin):
        pass

    def choose(self, query):
        return sorted(self.notes, key=lambda note: -self.score(note, query))


class Adaptive(PlainRag):
    """Strength halves in 30 days, grows with each recall, falls with a failure, and weighs on the ranking."""

    def wait(self, days):
        super().wait(days)
        for note in self.notes:
            note.strength *= 0.5 ** (days / 30)
        self.notes = [note for note in self.notes if note.strength > 0.01]

    def score(self, note, query):
        return super().score(note, query) + 0.1 * math.log1p(note.strength)

    def ask(self, query, budget=BUDGET):
        context = super().ask(query, budget)
        for note in self.last:
            note.strength += 0.5
        return context

    def converse(self, messages):
        for note in self.last if any(str(message["content"]).startswith("Error") for message in messages) else ():
            note.strength /= 2
        super().converse(messages)

    def outcome(self, text, *, held):
        for note in (note for note in self.notes if note.text == text):
            note.strength *= 2 if held else 0.5

    def weight(self, value):
        return max((note.strength for note in self.notes if value in note.text), default=0.0)


class Wdma(System):
    """Each day is a session, and upkeep runs between them."""

    def __init__(self, store, clock):
        for user in store.users():  # upkeep would go on visiting them
            store.memory(user=user).erase()
        self.store, self.clock, self.user, self.ids = store, clock, uuid4().hex, {}
        clock.now = Clock.now

    @property
    def session(self):
        return self.clock.now.date().isoformat()

    @property
    def memory(self):
        return self.store.memory(user=self.user, session=self.session)

    def wait(self, days):
        super().wait(days)
        if days >= 1:
            self.store.maintain()

    def say(self, text, source="user", origin=None):
        self.ids[text] = self.memory.remember(text, source=source, origin=origin).id

    def converse(self, messages):
        self.memory.remember_messages(messages)

    def between_calls(self, messages):
        self.converse(messages)
        return self.memory.chat(self.session).recall_lessons(step=[str(len(messages))]).text

    def retract(self, origin):
        self.memory.revoke(origin=origin)

    def use(self, text):
        self.memory.feedback(self.ids[text], "used")

    def outcome(self, text, *, held):
        self.memory.feedback(self.ids[text], "confirmed" if held else "failed")

    def weight(self, value):
        return max((item.confidence for item in self.memory.list() if value in item.text), default=0.0)

    def training_episodes(self):
        return {record.text for record in self.memory.training_records("D0")}

    def ask(self, query, budget=BUDGET):
        return self.memory.recall(query, budget=budget).text

    def look(self, query, budget):
        return self.memory.preview(query, budget=budget).text

    def shown(self, query, budget):
        """Return the messages of which a context holds any part."""
        ids = {record_id(item.id) for item in self.memory.preview(query, budget=budget).items}
        return {text for text, id in self.ids.items() if id in ids}


BASELINES = {"No memory": NoMemory, "Plain RAG": PlainRag, "Permanent memory": Permanent, "Adaptive, no gate": Adaptive}
