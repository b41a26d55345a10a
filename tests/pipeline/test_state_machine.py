"""The store against a model simple enough to be plainly right."""

import shutil
import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.helpers import Clock, hashed_words, statuses
from wdma_core import MemoryStore, Policy

USERS = st.sampled_from(["ana", "ben"])
HOMES = [f"I live in {city}." for city in ("Berlin", "Lisbon", "Oslo")]
OTHERS = ["I like figs.", "I play the cello."]


class StoreAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.clock = tempfile.mkdtemp(), Clock()
        self.said = {"ana": {}, "ben": {}}  # from text to id, in the order last said
        self.store = self.opened()

    def opened(self):
        return MemoryStore.open(
            self.folder, clock=self.clock, embedder=hashed_words, policy=Policy(upkeep={"background": False})
        )

    @rule(user=USERS, text=st.sampled_from(HOMES + OTHERS), days=st.sampled_from([0, 1, 10]))
    def remember_or_revise(self, user, text, days):
        self.clock.move(days=days, seconds=1)
        id = self.store.memory(user=user).remember(text).id
        assert self.said[user].pop(text, id) == id
        self.said[user][text] = id

    @precondition(lambda self: self.said["ana"])
    @rule(position=st.integers(0, 4))
    def forget(self, position):
        text = list(self.said["ana"])[position % len(self.said["ana"])]
        self.store.memory(user="ana").forget(self.said["ana"].pop(text))

    @rule(user=USERS)
    def erase(self, user):
        self.store.memory(user=user).erase()
        self.said[user] = {}

    @rule()
    def maintain(self):
        assert self.store.maintain().problems == []

    @rule()
    def reopen(self):
        self.store.close()
        self.store = self.opened()

    @invariant()
    def agrees(self):
        for user, said in self.said.items():
            homes = [text for text in said if text in HOMES]
            memory = self.store.memory(user=user)
            assert statuses(memory) == {text: "superseded" if text in homes[:-1] else "current" for text in said}
            assert [item.text for item in memory.recall("I live in").items if item.text in HOMES] == homes[-1:]

    def teardown(self):
        assert self.store.verify().ok
        self.store.close()
        shutil.rmtree(self.folder)


TestStoreAndModel = StoreAndModel.TestCase
TestStoreAndModel.settings = settings(max_examples=25, stateful_step_count=25)
