import pytest

from wdma_adapters.messages import tool_call
from wdma_adapters.trimming import message_tokens, trim


def said(role, content="", tokens=10, **more):
    return {"role": role, "content": content, "tokens": tokens, **more}


def calling(*ids, tokens=10):
    return said("assistant", tokens=tokens, tool_calls=[tool_call(call_id, "look", {}) for call_id in ids])


def result(call_id, tokens=10):
    return said("tool", "found", tokens, tool_call_id=call_id)


CHAT = [
    said("user", "Hello from Noor."),
    said("assistant", "Hello."),
    said("user", "Check three things."),
    calling("a", "b", "c"),
    result("c"),
    result("a"),
    result("b"),
    said("assistant", "All three are fine."),
    said("user", "And one more?"),
    calling("a"),
    result("a"),
]


def test_at_every_limit_a_call_and_its_results_stay_or_go_together():
    for limit in range(120):
        kept = trim(CHAT, limit)
        calls = [call["id"] for message in kept for call in message.get("tool_calls", ())]
        assert sorted(calls) == sorted(message["tool_call_id"] for message in kept if message["role"] == "tool")


def test_at_every_limit_the_chat_fits_starts_with_the_user_and_holds_the_question():
    for limit in range(10, 120):
        kept = trim(CHAT, limit)
        assert sum(message["tokens"] for message in kept) <= limit
        assert kept[0]["role"] == "user"
        assert CHAT[8] in kept


def test_a_chat_that_fits_is_untouched_even_if_the_assistant_spoke_first():
    chat = [said("assistant", "Welcome."), *CHAT]
    assert trim(chat, 120) == chat


def test_a_turn_with_a_huge_result_keeps_its_question_and_answer():
    question, answer = said("user", "When is Emeka's train?"), said("assistant", "At nine.")
    assert trim([question, calling("a"), result("a", tokens=900), answer], 200) == [question, answer]


def test_a_leading_system_message_always_stays():
    system = said("system", "Be brief.")
    assert trim([system, *CHAT], 20) == [system, CHAT[8]]


@pytest.mark.parametrize("lost", [3, 4])
def test_half_an_exchange_is_dropped_when_the_other_half_was_deleted(lost):
    assert trim(CHAT[:lost] + CHAT[lost + 1 :], 1000) == CHAT[:3] + CHAT[7:]


@pytest.mark.parametrize(
    "part",
    [
        {"tool_calls": [tool_call("a", "write", {"text": "word " * 1000})]},
        {"blocks": [{"block_type": "thinking", "content": "word " * 1000}]},
        {"blocks": [{"type": "not_invented_yet", "payload": ["word " * 1000]}]},
        {"blocks": [{"type": "image_url", "image_url": {"url": "cat.png"}}]},
    ],
)
def test_every_kind_of_block_is_counted(part):
    assert message_tokens({"content": "", **part}, lambda text: len(text.split())) > 1000
