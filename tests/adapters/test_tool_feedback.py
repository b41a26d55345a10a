"""Tool outcomes become feedback in every agent, with no further line."""

from contextlib import suppress

import pytest

from tests.adapters.ways import WITH_TOOLS, way

pytestmark = [pytest.mark.parametrize("name", WITH_TOOLS), pytest.mark.filterwarnings("ignore::DeprecationWarning")]

REQUEST = "Ship my order with my discount code."
CALL = [("ship", {"code": "SPRING25"})]


def shipping(outcome):
    def ship(code: str) -> str:
        """Ship the order."""
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return [ship]


@pytest.fixture
def confidence(memory):
    """The confidence in the discount code, and in its neighbour."""
    texts = ["My discount code is SPRING25.", "Ship my orders to 4 Harbour Lane."]
    ids = [memory.remember(text).id for text in texts]
    return lambda: [memory.get(memory_id).confidence for memory_id in ids]


@pytest.mark.parametrize(
    "outcome",
    [ValueError("SPRING25 is not accepted"), "Error: invalid code SPRING25", '{"error": "unknown code"}'],
    ids=["exception", "text", "json"],
)
def test_a_failed_call_lowers_only_the_memory_that_shaped_it(name, store, user, confidence, outcome):
    code, address = confidence()
    with suppress(ValueError):
        way(name, store, shipping(outcome)).ask(user, REQUEST, CALL, "That did not work.")
    assert confidence()[0] < code
    assert confidence()[1] == address


@pytest.mark.parametrize("outcome", [TimeoutError(), "Shipped, with 0 errors."], ids=["timeout", "success"])
def test_a_timeout_or_a_success_blames_no_memory(name, store, user, confidence, outcome):
    code, address = confidence()
    with suppress(TimeoutError):
        assert way(name, store, shipping(outcome)).ask(user, REQUEST, CALL, "Done.").recalled
    assert confidence()[0] >= code
    assert confidence()[1] == address


def test_a_value_that_keeps_being_rejected_turns_uncertain_and_then_leaves_the_prompt(
    name, store, user, memory, confidence
):
    agent, decisions = way(name, store, shipping("Error: invalid discount code")), []
    for _ in range(8):
        recalled = agent.ask(user, REQUEST, CALL, "That did not work.").recalled
        assert "4 Harbour Lane" in recalled
        if "My discount code is SPRING25." not in recalled:
            break
        decisions += [item.decision for item in memory.recall(REQUEST).items if item.text.startswith("My discount")]
    else:
        pytest.fail("the code never left the prompt")
    assert "allow_uncertain" in decisions


def test_a_tool_result_is_stored_once_with_a_tools_trust(name, store, user, memory):
    way(name, store, shipping("The parcel leaves the Porto depot at noon.")).ask(user, REQUEST, CALL, "It is sent.")
    assert [(item.source, item.origin) for item in memory.list() if "Porto" in item.text] == [("tool", "ship")]
