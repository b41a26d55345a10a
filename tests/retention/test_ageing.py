import random

import pytest

from tests.helpers import chatter, files_holding, texts

pytestmark = pytest.mark.both_databases

DAY = [
    "I repotted the ferns on the balcony and swept up all of the spilled soil afterwards.",
    "The neighbours held a loud party, so I read on the roof until well after midnight.",
    "I live in Berlin.",
    "We walked along the canal and counted eleven swans between the two old bridges.",
    "I finally mended the torn pocket of my raincoat with some leftover green thread.",
    "The bakery on the corner had run out of rye bread again by nine in the morning.",
    "A courier left a parcel of seeds with the caretaker while I was at the library.",
]


def test_a_cold_memory_needs_a_strong_match_and_use_brings_it_back(timed, ana, clock):
    id = ana.remember("I watched a documentary about octopuses yesterday.", decay="volatile", kind="episodic").id
    loose, strong = "a good book about fish", "octopus documentary"
    assert [item.id for item in ana.recall(loose).items] == [id]
    chatter(ana, clock, 12)
    ana.remember("I like good books.")
    timed.maintain()
    assert ana.heat(id).zone == "archive"
    assert "gone cold" in next(item for item in ana.recall(loose).withheld if item.id == id).reasons[0]
    assert ana.recall(strong).items[0].id == id
    assert ana.heat(id).zone == "archive"
    assert (ana.feedback(id, "used").confidence, ana.heat(id).zone) == (0.9, "hot")
    moves = [
        name
        for trace in ana.traces(limit=500)
        if trace.event == "move"
        for name, ids in trace.details.items()
        if id in ids
    ]
    assert moves == ["to_hot", "to_archive"]


def test_spaced_confirmations_graduate_and_supersession_demotes(ana, clock):
    id = ana.remember("I live in Berlin.").id
    for _ in range(3):
        clock.move(days=1)
        ana.feedback(id, "confirmed")
    assert ana.heat(id).regime == "skill"
    ana.remember("I moved to Lisbon.")
    assert ana.heat(id).regime == "buffer"


def test_use_warms_a_neighbour_and_leaves_its_confidence(ana, clock):
    used, near, far = (
        ana.remember(text).id
        for text in ["My colleague Ingrid runs the lab.", "Ingrid has a sailing boat.", "The attic has a skylight."]
    )
    clock.move(days=200)
    before = ana.heat(near).value, ana.heat(far).value
    ana.feedback(used, "used")
    assert ana.heat(near).value > before[0]
    assert (ana.heat(far).value, ana.get(near).confidence) == (before[1], 0.9)


def test_each_tier_holds_only_its_own(timed, ana, clock):
    ana.remember_many({"text": text} for text in DAY)
    clock.move(days=8)
    timed.maintain()
    for number in range(10):
        clock.move(minutes=1)
        ana.remember(f"Parcel {number} arrived.")
    tiers = {tier: ana.list(tier=tier) for tier in ("sensory", "working", "short_term", "episodic", "long_term")}
    assert [len(tiers[tier]) for tier in ("sensory", "working", "short_term", "episodic")] == [1, 7, 2, 1]
    assert "I live in Berlin." in texts(tiers["long_term"])
    assert all(ana.heat(item.id).tier == tier for tier, items in tiers.items() for item in items)


@pytest.fixture
def summary(timed, ana, clock):
    ana.remember_many({"text": text} for text in DAY)
    clock.move(days=8)
    timed.maintain()
    return ana.list(tier="episodic")[0]


def test_a_summary_is_small_links_to_its_sources_and_replaces_none(ana, summary):
    assert len(summary.text) * 5 <= sum(map(len, DAY))
    assert [ana.get(id).text for id in summary.sources] == DAY == texts(ana.list())[::-1]
    assert summary.text in ana.recall("Give me a recap of what happened").text


def test_a_summary_loses_its_grounding_with_a_source_and_is_rebuilt(timed, ana, summary):
    quoted = next(id for id in summary.sources if ana.get(id).text in summary.text)
    ana.revoke(quoted)
    withheld = ana.recall("Give me a recap of what happened").withheld
    assert "derives from no longer stands" in next(item for item in withheld if item.id == summary.id).reasons[0]
    timed.maintain()
    (rebuilt,) = ana.list(tier="episodic")
    assert quoted not in rebuilt.sources
    assert ana.get(quoted).text not in rebuilt.text


def test_forgetting_a_source_takes_its_summary_with_it(timed, ana, summary):
    quoted = next(item for item in ana.list() if item.text in summary.text)
    ana.forget(quoted.id)
    assert files_holding(timed.location, quoted.text) == []
    timed.maintain()
    assert len(ana.list(tier="episodic")[0].sources) == len(DAY) - 1


@pytest.mark.parametrize(
    ("answer", "is_used"), [("Repotted ferns, counted swans, mended a raincoat.", True), ("Aliens landed.", False)]
)
def test_an_llm_writes_the_summary_unless_it_strays(open_store, clock, answer, is_used):
    store = open_store(llm=lambda prompt: answer)
    store.memory(user="u").remember_many({"text": text} for text in DAY)
    clock.move(days=8)
    store.maintain()
    assert (texts(store.memory(user="u").list(tier="episodic")) == [answer]) is is_used


def test_what_recurs_becomes_a_rule_and_a_habit(timed, ana, clock):
    for day in range(3):
        ana.remember(f"Send me the sales report for day {day}")
        clock.move(days=1)
    clock.move(hours=-2)
    timed.maintain()
    (rule,) = [item for item in ana.list(tier="long_term") if item.form == "rule"]
    assert (len(rule.sources), "sales report" in rule.text) == (3, True)
    (habit,) = ana.expected()
    assert (habit.period, habit.at.hour, habit.at.date()) == ("daily", 9, clock.now.date())


def test_random_activity_is_no_habit(ana, clock):
    rng = random.Random(3)
    for _ in range(40):
        clock.move(minutes=rng.randint(100, 1400))
        ana.remember("Send me the sales report")
    assert ana.expected() == []


@pytest.mark.parametrize("deletes", [False, True])
def test_pruning_deletes_only_where_the_policy_says(open_store, clock, deletes):
    store = open_store(policy={"retention": {"prune_deletes": deletes}})
    memory = store.memory(user="u")
    memory.remember("Here is the joke that you asked for.", source="assistant")
    memory.remember("I'm allergic to penicillin.")
    chatter(memory, clock, 12)
    assert "Here is the joke that you asked for." in texts(memory.prunable())
    assert store.maintain().done["proposed_for_pruning"] >= 1
    assert ("Here is the joke that you asked for." in texts(memory.list())) is not deletes
    assert "I'm allergic to penicillin." in texts(memory.list())


def test_one_agent_repeating_another_is_not_corroboration_but_another_origin_is(timed):
    first, second = (timed.memory(user="u", agent=agent, project="p") for agent in "ab")
    id = first.remember("The depot has a loading ramp.", source="document", origin="survey").id
    second.remember("The depot has a loading ramp.", source="document", origin="survey")
    second.remember("The depot has a loading ramp.", source="assistant")
    assert first.get(id).confidence == 0.65
    second.remember("The depot has a loading ramp.", source="document", origin="photo")
    assert first.get(id).confidence > 0.65
