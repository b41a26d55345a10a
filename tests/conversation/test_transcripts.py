"""What `remember_messages` makes of Responses items, reasoning, summaries and citation markers."""

import pytest

from tests.cli.reading import heard, parsed
from wdma_core import InvalidInputError


def said(text, role="assistant", **more):
    return {"role": role, "content": text, **more}


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("It is 9 °C \ue200cite\ue202turn0search1\ue202turn0news2\ue201.", "It is 9 °C."),
        ("\ue203It is cold.\ue204 \ue200filecite\ue202turn0file0\ue202L1-L4\ue201", "It is cold."),
        ('Go to \ue200entity\ue202["city","Tromsø","a town"]\ue201 soon.', "Go to Tromsø soon."),
        ("Read \ue200url\ue202the guide\ue202https://example.com\ue201.", "Read the guide."),
        ("很冷。\ue200cite\ue202turn0sea", "很冷。"),
        ("It is cold【12†L3-L9】 today. citeturn0search3turn1news2", "It is cold today."),
        ("It is cold. :contentReference[oaicite:0]{index=0}", "It is cold."),
        ("<think>\nThey sell honey.\n</think>\n\nHow many?", "How many?"),
        ("Well. <antThinking>They sell honey.</antThinking>How many?", "Well. How many?"),
        ("Thought: They sell honey.\nFinal Answer: Four.", "Four."),
        ("<think>They sell", None),
        ("【重要】 Write <think> first, then x[1]. ", "【重要】 Write <think> first, then x[1]. "),
    ],
)
def test_an_answer_is_kept_as_its_reader_saw_it(text, seen):
    assert heard([said(text)]) == [("assistant", seen)] * bool(seen)


def test_a_users_words_about_markers_stay():
    text = "<think> and 【4:0†source】 show up in my app."
    assert heard([said(text, "user")]) == [("user", text)]


def test_only_a_person_speaks_in_the_user_role():
    summary = "Here is a summary of the conversation to date:\n\nThe user is vegan."
    marked = [said("Done.", "user", additional_kwargs={"lc_source": by}) for by in ("summarization", "tool", "task")]
    blocks = said([{"type": "text", "text": summary}], "user")
    assert heard([("human", summary), blocks, *marked]) == [("tool", "Done."), ("assistant", "Done.")]


def shell(**outcome):
    return {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": "", "stderr": "No", "outcome": outcome}]}


SHELL = {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}}
LS = ("call", "shell", {"action": {"commands": ["ls"]}})
MCP = {"type": "mcp_call", "id": "m", "name": "weigh", "arguments": "{}", "server_label": "hives"}


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (
            [
                {"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": "SELECT 1"},
                {"type": "custom_tool_call_output", "call_id": "c", "output": [{"type": "input_text", "text": "1"}]},
            ],
            [("call", "sql", {"input": "SELECT 1"}), ("result", "sql", "1")],
        ),
        ([SHELL, shell(type="exit", exit_code=0)], [LS, ("result", "shell", "No")]),
        ([SHELL, shell(type="exit", exit_code=2)], [LS, ("error", "shell", "No")]),
        ([SHELL, shell(type="timeout")], [LS, ("error", "shell", "No")]),
        ([MCP | {"output": "41 kg"}], [("call", "weigh", {}), ("result", "weigh", "41 kg")]),
        ([MCP | {"error": "No scale"}], [("call", "weigh", {}), ("error", "weigh", "No scale")]),
        (
            [{"type": "web_search_call", "id": "w", "action": {"query": "bees"}, "status": "completed"}],
            [("call", "web_search", {"action": {"query": "bees"}})],
        ),
        (
            [{"type": "computer_call_output", "call_id": "c", "output": {"type": "computer_screenshot"}}],
            [("result", "unknown", "")],
        ),
        ([{"type": "item_reference", "id": "r"}, {"type": "mcp_list_tools", "id": "l", "tools": []}], []),
    ],
)
def test_each_kind_of_tool_gives_its_call_and_how_it_ended(items, expected):
    assert heard(items) == expected


def test_words_before_a_call_are_not_the_answer():
    before, _, _, answer = parsed([said("I will look."), SHELL, shell(type="exit", exit_code=0), said("It is empty.")])
    assert (before.draft.is_aside, before.message.role) == (True, "system")
    assert (answer.draft.is_aside, answer.message.role) == (False, "assistant")


def test_a_dict_of_an_unknown_type_is_still_refused():
    with pytest.raises(InvalidInputError, match="role"):
        heard([{"type": "phone_call", "content": "I rang the vet."}])


@pytest.mark.parametrize("is_hosted", [False, True])
def test_a_lesson_is_learned_from_the_sdks_own_items(memory, is_hosted):
    sdk = pytest.importorskip("openai.types.responses")

    def attempt(id, day, **result):
        call = {"name": "book", "arguments": f'{{"date": "{day}"}}'}
        if is_hosted:
            return [MCP | call | {"id": id} | result]
        output = {"type": "function_call_output", "call_id": id, "output": next(iter(result.values()))}
        return [sdk.ResponseFunctionToolCall(type="function_call", call_id=id, **call), output]

    thought = [{"type": "reasoning_text", "text": "I am a vegan pilot."}]
    items = [
        said("Book a table for the fourth of March.", "user"),
        sdk.ResponseReasoningItem(type="reasoning", id="r", summary=[], content=thought),
        *attempt("a", "04/03/2026", error="Error: date must be YYYY-MM-DD"),
        *attempt("b", "2026-03-04", output="Booked."),
    ]
    assert len(memory.remember_messages(items, session="s")) == len(items)
    assert [lesson.tool for lesson in memory.lessons()] == ["book"]
    assert "pilot" not in str(memory.list())


def test_a_summary_between_a_question_and_its_answer_does_not_part_them(memory):
    summary = said("The user is vegan.", "user", additional_kwargs={"lc_source": "summarization"})
    memory.remember_messages([said("Do you smoke?"), summary, said("No", "user")], session="s")
    assert {each.text: each.question for each in memory.list()} == {"Do you smoke?": None, "No": "Do you smoke?"}
