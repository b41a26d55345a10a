from datetime import timedelta

import pytest

from wdma_core import InvalidInputError

pytestmark = pytest.mark.both_databases(chroma=True)

ALERT = {"do": "alert", "value": "Look into it."}


def alerted(memory):
    return "Look into it." in memory.recall("What is the capital of Peru?").text


def test_an_expiry_sets_off_a_chain_after_a_restart(open_store, clock):
    with open_store() as store:
        memory = store.memory(user="u")
        id = memory.remember("The deploy certificate is valid.", expires=clock.now + timedelta(days=30)).id
        memory.add_trigger("expiry", {"do": "tag", "value": "urgent"}, memory_id=id, before=timedelta(days=7))
        memory.add_trigger("tagged", ALERT, {"do": "call", "value": "page"}, tag="urgent")
    store, pages = open_store(), []
    store.register_handler("page", pages.append)
    memory = store.memory(user="u")
    clock.move(days=22)
    assert not alerted(memory)
    clock.move(days=2)
    assert (alerted(memory), alerted(memory)) == (True, False)
    assert ([(page.memory_id, page.depth) for page in pages], memory.triggers()) == ([(id, 2)], [])


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("created", lambda memory, id: memory.remember("I play chess.")),
        ("superseded", lambda memory, id: memory.remember("I moved to Lisbon.")),
        ("contradicted", lambda memory, id: memory.remember("The user lives in Minsk.", source="document")),
        ("corroborated", lambda memory, id: memory.feedback(id, "confirmed")),
    ],
)
def test_each_event_fires_its_trigger(ana, when, cause):
    id = ana.remember("I live in Berlin.").id
    ana.add_trigger(when, ALERT, memory_id=None if when == "created" else id)
    assert not alerted(ana)
    cause(ana, id)
    assert alerted(ana)


def test_heat_fires_on_crossing_each_way(timed, ana, clock):
    id = ana.remember("The attic has a skylight.").id
    ana.add_trigger("heat_below", {"do": "boost"}, memory_id=id, level=0.5)
    ana.add_trigger("heat_above", ALERT, memory_id=id, level=0.9)
    for days, fired in [(29, False), (2, True)]:
        clock.move(days=days)
        timed.maintain()
        assert alerted(ana) is fired
    assert ana.heat(id).value == 1


def test_a_time_trigger_repeats_and_skips_what_it_missed(timed, ana, clock):
    ana.add_trigger("time", ALERT, every=timedelta(days=1))
    for days in (1, 5, 0.5):
        clock.move(days=days)
        timed.maintain()
    assert ana.triggers()[0].fired == 2


def test_a_filter_watches_a_teammate_but_not_a_private_memory(timed):
    watcher = timed.memory(user="u", agent="writer", project="p")
    watcher.add_trigger("created", ALERT, {"do": "pin"}, where={"topic": "price"}, agent="scout", repeat=True)
    timed.memory(user="u", agent="scout").remember("Tin is dear.", metadata={"topic": "price"})
    scout = timed.memory(user="u", agent="scout", project="p")
    scout.remember("Zinc is grey.", metadata={"topic": "colour"})
    assert not alerted(watcher)
    id = scout.remember("Zinc is cheap.", metadata={"topic": "price"}).id
    assert (alerted(scout), alerted(watcher), scout.get(id).pinned) == (False, True, True)


def test_link_and_deprecate(ana):
    first, second = (ana.remember(text).id for text in ["Plan A is the ferry.", "Trains leave hourly."])
    ana.add_trigger(
        "corroborated", {"do": "link", "value": first}, {"do": "deprecate", "target": first}, memory_id=second
    )
    ana.feedback(second, "confirmed")
    assert (ana.get(first).status, ana.heat(second).links) == ("superseded", (first,))


def test_a_long_chain_is_cut_and_says_so(ana):
    ana.add_trigger("created", {"do": "tag", "value": "0"})
    for number in range(9):
        ana.add_trigger("tagged", {"do": "tag", "value": str((number + 1) % 9)}, tag=str(number), repeat=True)
    id = ana.remember("Round we go.").id
    assert (len(ana.heat(id).tags), ana.firings()[0].error) == (5, "The chain of triggers was cut here.")


def test_a_failing_or_missing_handler_loses_nothing_and_is_reported(timed, ana, clock):
    calls = []

    def flaky(firing):
        calls.append(firing.id)
        if len(calls) == 1:
            raise OSError("the pager is down")

    ana.add_trigger("created", {"do": "call", "value": "os.system"})
    assert ana.remember("I play chess.").stored
    assert "No handler named 'os.system'" in timed.maintain().problems[0]
    timed.register_handler("os.system", flaky)
    assert "pager is down" in timed.maintain().problems[0]
    assert ana.firings()[0].error.endswith("raised OSError")  # its message might quote a memory
    clock.move(minutes=2)
    assert (timed.maintain().problems, ana.firings()[0].error, len(calls), len(set(calls))) == ([], None, 2, 1)


def test_an_expected_request_fires_beforehand(ana, clock):
    ana.add_trigger("expected", ALERT, before=timedelta(minutes=30))
    for _ in range(3):
        ana.remember("Send me the sales report")
        clock.move(days=1)
    clock.move(hours=-1)
    assert not alerted(ana)
    clock.move(minutes=35)
    assert alerted(ana)


@pytest.mark.parametrize(
    ("when", "action", "cause"),
    [
        ("soon", ALERT, "when must be"),
        ("created", {"do": "exec"}, "actions.0.do"),
        ("heat_below", ALERT, "needs level"),
    ],
)
def test_a_bad_trigger_is_refused(ana, when, action, cause):
    with pytest.raises(InvalidInputError, match=cause):
        ana.add_trigger(when, action)


def test_an_agent_sees_only_the_firings_of_triggers_that_it_can_read(timed, ana):
    first, second = (timed.memory(user="ana", agent=name) for name in "ab")
    first.add_trigger("created", {"do": "pin"})
    first.remember("I play chess.")
    assert [len(each.firings()) for each in (first, second, ana)] == [1, 0, 1]
