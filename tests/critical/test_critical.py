import pytest

from benchmarks import critical
from tests.helpers import chatter

pytestmark = pytest.mark.both_databases


def test_an_allergy_ranks_first_after_a_year_and_the_explanation_shows_its_heat(timed, ana, clock):
    id = ana.remember("I'm allergic to penicillin.").id
    chatter(ana, clock, 30)
    timed.maintain()
    context = ana.recall("What are my allergies?")
    assert context.items[0].id == id
    assert "heat 0.60" in str(ana.explain(context.trace_id))
    assert (ana.heat(id).zone, ana.heat(id).critical, ana.heat(id).half_life_days) == ("hot", "safety", 30)


def test_a_critical_memory_reaches_a_request_that_shares_no_word_with_it(memory):
    memory.remember("I have a severe peanut allergy.")
    assert "peanut" in memory.recall("Book a table for two on Friday").text
    assert memory.recall("How do I sort a list?").text == ""


def test_critical_statements_are_recognised_in_ordinary_wording():
    shares = {name: count / total for name, (count, total) in critical.score("set_aside").items()}
    assert min(shares["critical recognised"], shares["reaches its request"]) >= 0.8
    assert max(shares["ordinary taken for critical"], shares["unrelated request gets one"]) <= 0.15
