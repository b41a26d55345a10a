"""From a chat export comes only what the user said and kept. The samples are written to each format's shape."""

import base64
import gzip
import json
import os
import zipfile

import pytest

from tests.cli.reading import SAMPLES, heard, read, saved
from wdma_cli.choices import Format
from wdma_cli.importing.command import run_import
from wdma_cli.importing.rows import Options
from wdma_core import InvalidInputError, MemoryStore

SAID = ("user", "I keep bees in Tromsø.")
LEASE = [("document", "The tenant is vegan."), ("document", "Rent is due in May.")]
ANSWER = [
    ("assistant", "I will weigh it."),
    ("call", "weigh", {"hive": "east"}),
    ("result", "weigh", "41 kg"),
    ("assistant", "How many hives?"),
]
EXPORTS = ["claude_edited.json", "open_webui.json", "claude_code.jsonl"]


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


@pytest.fixture
def given(tmp_path):
    """Reads a value saved as JSON, and adds what the core makes of it."""

    def read_(value, **options):
        found = read(saved(tmp_path, json.dumps(value), "export.json"), **options)
        found.heard = heard(found.messages)
        return found

    return read_


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_kept_branch_with_its_files_and_calls(name):
    found = read(SAMPLES / name)
    assert heard(found.messages) == [SAID, *LEASE, *ANSWER]
    assert {message["origin"] for message in found.messages if message.get("source")} == {"lease.txt"}
    assert (set(found.sessions), found.rejected, found.left_out["abandoned"]) == ({"c-1"}, {}, 2)
    assert found.times[0].isoformat() == "2026-03-04T09:15:00+00:00"


def test_a_store_holds_only_what_the_user_said_and_kept(tmp_path, capsys):
    from langchain_core.messages import HumanMessage, messages_to_dict

    summary = HumanMessage("The user is a professional beekeeper.", additional_kwargs={"lc_source": "summarization"})
    cited = chatgpt(("user", SAID[1]), ("assistant", "Bees winter in a ball. \ue200cite\ue202turn0search1\ue201"))
    together = [*sample("claude_edited.json"), *sample("responses.json"), *messages_to_dict([summary]), cited]
    path = saved(tmp_path, json.dumps(together), "all.json")
    for _ in range(2):
        assert run_import(str(path), Options(), (str(tmp_path / "store"), "ana", None, None), as_json=False) == 0
    first, second = capsys.readouterr().out.split("Read ")[1:]
    assert "2  On a branch that was edited" in first
    assert "Stored." not in second
    with MemoryStore.open(tmp_path / "store") as store:
        kept = {(each.source.value, each.text) for each in store.memory("ana").list()}
    answers = {ANSWER[0], ANSWER[3], ("assistant", "Bees winter in a ball."), ("tool", "41 kg")}
    assert kept == {SAID, *LEASE, *answers}


# Claude


def test_claudes_named_leaf_outranks_the_newest(given):
    [chat] = sample("claude_edited.json")
    assert given(chat | {"current_leaf_message_uuid": "a0"}).turns[0] == ("user", "I keep bears in Bergen.")


def test_claudes_newest_branch_is_kept_wherever_it_stands(given):
    [chat] = sample("claude_edited.json")
    assert given(chat | {"chat_messages": chat["chat_messages"][::-1]}).heard == [SAID, *LEASE, *ANSWER]


@pytest.mark.parametrize("parent", [{}, {"parent_message_uuid": None}, {"parent_message_uuid": "deleted"}])
def test_a_claude_export_that_links_no_messages_loses_none(given, parent):
    messages = [{"uuid": word, "sender": "human", "text": word, **parent} for word in ("one", "two")]
    assert given({"chat_messages": messages}).heard == [("user", "one"), ("user", "two")]


def test_a_claude_result_with_no_id_is_tied_to_its_call_by_name(given):
    blocks = [{"type": "tool_use", "name": "weigh", "input": {}}, {"type": "tool_result", "name": "weigh"}]
    blocks[1] |= {"content": [{"type": "text", "text": "No scale"}], "is_error": True}
    chat = {"chat_messages": [{"uuid": "a", "sender": "assistant", "content": blocks}]}
    assert given(chat).heard == [("call", "weigh", {}), ("error", "weigh", "No scale")]


def test_a_message_of_only_a_picture_is_not_rejected(given):
    picture = {"uuid": "u", "sender": "human", "text": "", "content": [], "files": [{"file_name": "hive.png"}]}
    found = given({"chat_messages": [picture, {"uuid": "a", "sender": "assistant", "text": "A hive."}]})
    assert (found.turns, found.rejected, found.left_out) == ([("assistant", "A hive.")], {}, {"no_text": 1})


@pytest.mark.parametrize(
    ("name", "other"), [("claude_edited.json", {"account": {"uuid": "b"}}), ("open_webui.json", {"user_id": "b"})]
)
def test_an_export_of_several_accounts_needs_a_choice(given, name, other):
    [chat] = sample(name)
    with pytest.raises(InvalidInputError, match="--from-user"):
        given([chat, chat | other])
    found = given([chat, chat | other], from_users=("b",))
    assert (found.heard, found.left_out["abandoned"]) == ([SAID, *LEASE, *ANSWER], 2)


# ChatGPT


def chatgpt(*turns):
    nodes = {}
    for number, (role, content, *more) in enumerate(turns):
        content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
        message = {"id": f"m{number}", "author": {"role": role}, "content": content, **dict(*more)}
        nodes[f"m{number}"] = {"parent": f"m{number - 1}", "message": message}
    return {"id": "g-1", "mapping": nodes, "current_node": f"m{len(turns) - 1}"}


def test_chatgpt_gives_speech_and_files_but_no_thoughts_or_hidden_rows(given):
    spoken = {"content_type": "multimodal_text", "parts": [{"content_type": "audio_transcription", "text": SAID[1]}]}
    chat = chatgpt(
        ("user", {"content_type": "user_editable_context", "user_profile": "The user gave this profile."}),
        ("user", "Today is Monday.", {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", spoken),
        ("tool", {"content_type": "tether_quote", "url": "file-1", "title": "lease.txt", "text": LEASE[0][1]}),
        ("tool", {"content_type": "tether_quote", "url": "https://example.com", "text": "Buy hives."}),
        ("assistant", {"content_type": "thoughts", "thoughts": [{"content": "They sell honey."}]}),
        ("assistant", "They sell wax.", {"channel": "analysis"}),
        ("assistant", "Let me think.", {"metadata": {"is_thinking_preamble_message": True}}),
        ("assistant", "How many hives?【4:0†lease.txt】"),
    )
    found = given(chat)
    assert (found.heard, found.left_out) == ([SAID, LEASE[0], ANSWER[3]], {"machinery": 3, "reasoning": 3})


def test_a_file_that_chatgpt_loads_in_every_turn_comes_in_once(given):
    parts = ["Make sure to include a marker to cite this file.", *(text for _, text in LEASE)]
    loaded = ("tool", {"content_type": "multimodal_text", "parts": parts}, {"metadata": {"command": "context_stuff"}})
    found = given(chatgpt((*SAID, {"metadata": {"attachments": [{"name": "lease.txt"}]}}), loaded, loaded))
    assert (found.heard, found.messages[1]["origin"]) == ([SAID, *LEASE], "lease.txt")


def test_chatgpts_newest_branch_is_kept_where_it_names_none(given):
    [chat] = sample("chatgpt.json")
    chat = {"mapping": dict(sorted(chat["mapping"].items()))}
    assert given(chat).heard == [SAID, ANSWER[3]]


def test_a_row_with_a_mapping_of_its_own_is_no_conversation(given):
    assert given([{"text": SAID[1], "mapping": {"a": 1}}]).heard == [SAID]


# Open WebUI


def test_open_webuis_legacy_form_and_a_wrapped_export_are_read_alike(given):
    [chat] = sample("open_webui.json")
    assert given([chat["chat"]]).heard == given({"chats": [chat]}).heard == [SAID, *LEASE, *ANSWER]


def webui(**answer):
    return {"chat": {"messages": [{"role": "assistant", **answer}]}}


def test_open_webuis_items_outrank_their_rendering(given):
    output = [*sample("responses.json")[1:], {"type": "open_webui:code_interpreter", "code": "1 + 1"}]
    assert given(webui(content="Rendered.", output=output)).heard == ANSWER


def test_open_webuis_result_may_be_the_body_of_its_fold(given):
    fold = '<details type="tool_calls" done="true" id="c" name="weigh" arguments="">\n<summary>Done</summary>\n'
    content = f'{fold}&quot;41 &lt; 50&quot;\n</details><details type="reasoning" done="false">\nCut off'
    assert given(webui(content=content)).heard == [("call", "weigh", {}), ("result", "weigh", "41 < 50")]


def test_numbers_in_brackets_are_citations_only_beside_sources_and_outside_code(given):
    text = "Use `hives[1]` [1][2], see [3](https://example.com).\n```\nx = [1, 2]\n```"
    assert given(webui(content=text)).heard == [("assistant", text)]
    assert given(webui(content=text, sources=[{}])).heard == [("assistant", text.replace(" [1][2]", ""))]


# Claude Code


def row(id, parent, content, kind="user", **more):
    return {"type": kind, "uuid": id, "parentUuid": parent, "sessionId": "s", "message": {"content": content}, **more}


def queued(id, parent, prompt, **more):
    return row(id, parent, None, "attachment", attachment={"type": "queued_command", "prompt": prompt, **more})


@pytest.mark.parametrize(
    "other",
    [
        row("x", "u", "<bash-input>ls</bash-input>"),
        row("x", "u", "<bash-stdout>I am a file</bash-stdout><bash-stderr></bash-stderr>"),
        row("x", "u", "<command-message>init</command-message>\n<command-name>/init</command-name>"),
        row("x", "u", "<task-notification>I am done.</task-notification>"),
        row("x", "u", "<system-reminder>I am a reminder.</system-reminder>"),
        row("x", "u", [{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        row("x", "u", "This session is being continued from a previous conversation that ran out of context."),
        row("x", "u", "I am another agent.", origin={"kind": "peer"}),
        row("x", "u", "I run every hour.", scheduledTaskId="t"),
        row("x", "u", "API Error: overloaded", "assistant", isApiErrorMessage=True),
        queued("x", "u", "I am another agent.", origin={"kind": "peer"}),
        queued("x", "u", "I am done.", commandMode="task-notification"),
        {"type": "queue-operation", "operation": "enqueue", "content": "I was withdrawn."},
        {"type": "a-later-invention", "content": "I am new."},
        {"uuid": "x", "type": "system", "attachment": {"type": "file"}},
    ],
)
def test_a_row_that_no_person_typed_is_left_out(given, other):
    found = given([row("u", None, SAID[1]), other])
    assert (found.heard, found.rejected, sum(found.left_out.values())) == ([SAID], {}, 1)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (queued("u", None, "Use tabs.", commandMode="prompt", origin={"kind": "human"}), "Use tabs."),
        (row("u", None, "<user-memory-input>Use tabs.</user-memory-input>"), "Use tabs."),
        (row("u", None, "Use tabs.<system-reminder>Be brief.</system-reminder>"), "Use tabs."),
        (row("u", None, "What is a <system-reminder> for?"), "What is a <system-reminder> for?"),
        (row("u", None, "<div>is my markup</div>"), "<div>is my markup</div>"),
    ],
)
def test_what_a_person_typed_is_kept(given, typed, words):
    assert given([typed]).heard == [("user", words)]


def test_parallel_calls_and_a_second_root_are_not_rewinds(given):
    def call(id):
        return [{"type": "tool_use", "id": id, "name": id, "input": {}}]

    declined = {"type": "tool_result", "tool_use_id": "b", "content": "The user doesn't want to go on.", "is_error": 1}
    log = [
        row("u", None, "One."),
        row("a", "u", call("a"), "assistant"),
        row("b", "a", call("b"), "assistant"),
        row("ra", "a", [{"type": "tool_result", "tool_use_id": "a", "content": "41 kg"}]),
        row("rb", "b", [declined]),
        row("command", None, "<command-name>/config</command-name>"),
        row("v", "command", "Two."),
    ]
    assert [said[0] for said in given(log).heard] == ["user", "call", "call", "result", "refused", "user"]


def test_the_branch_that_went_on_last_is_kept(given):
    log = [row("u", None, "One."), row("v", None, "Two."), row("a", "u", "Back to one.", "assistant")]
    assert given(log).heard == [("user", "One."), ("assistant", "Back to one.")]


def test_a_folder_of_logs_gives_a_resumed_session_once_and_names_a_broken_file(tmp_path):
    first, more = row("u", None, "One."), row("v", "u", "Two.", sessionId="later")
    (project := tmp_path / "project").mkdir()
    os.utime(saved(project, json.dumps(first), "z.jsonl"), (1, 1))
    saved(project, f"{json.dumps(first | {'sessionId': 'later'})}\n{json.dumps(more)}\n{{cut", "a.jsonl")
    saved(project, "", "empty.jsonl")
    saved(project, '{"text": "Not a log."}', "other.jsonl")
    for folder in (project, tmp_path):
        found = read(folder)
        assert (found.turns, found.sessions) == ([("user", "One."), ("user", "Two.")], ["s", "later"])
        assert [place.endswith("a.jsonl, line 3") for place in found.rejected] == [True]


# Responses items, and other messages


@pytest.mark.parametrize(
    "wrap",
    [
        lambda items: items,
        lambda items: {"object": "list", "data": items},
        lambda items: {"model": "m", "input": items},
        lambda items: {"input": SAID[1], "output": items[1:]},
        lambda items: [items[0], {"object": "response", "text": {"format": {"type": "text"}}, "output": items[1:]}],
    ],
)
def test_responses_items_give_calls_and_no_reasoning(given, wrap):
    found = given(wrap(sample("responses.json")))
    assert (found.heard, found.rejected, found.left_out) == ([SAID, *ANSWER], {}, {"reasoning": 1, "summary": 1})


def test_what_a_hosted_search_found_is_not_the_users_word(given):
    search = {"id": "f", "queries": ["diet"], "results": [{"text": "I am vegan."}], "type": "file_search_call"}
    expected = [("call", "file_search", {"queries": ["diet"]}), ("result", "file_search", "I am vegan.")]
    assert given([search]).heard == expected


@pytest.mark.parametrize("writer", ["messages_to_dict", "dumpd", "convert_to_openai_messages"])
def test_langchains_own_summary_is_not_the_users_word(given, writer):
    from langchain_core import load, messages

    summarization = pytest.importorskip("langchain.agents.middleware").SummarizationMiddleware
    chat = [*summarization._build_new_messages("The user is a professional beekeeper."), messages.HumanMessage(SAID[1])]
    assert given((getattr(messages, writer, None) or load.dumpd)(chat)).heard == [SAID]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "document", "title": "lease.txt", "source": {"type": "text", "data": LEASE[0][1]}},
        {"type": "text-plain", "title": "lease.txt", "text": LEASE[0][1]},
        {
            "type": "input_file",
            "filename": "lease.txt",
            "file_data": "data:text/plain;base64," + base64.b64encode(LEASE[0][1].encode()).decode(),
        },
    ],
)
def test_a_file_among_a_users_blocks_is_a_document(given, block):
    found = given([{"role": "user", "content": [block, {"type": "text", "text": SAID[1]}]}])
    assert (found.heard, found.messages[1]["origin"]) == ([SAID, LEASE[0]], "lease.txt")


def test_a_notes_type_does_not_make_it_a_call_and_a_summary_can_be_claimed(given):
    notes = [{"type": "phone_call", "id": 1, "text": "I rang the vet."}, {"type": "summary", "text": "A good year."}]
    assert given(notes).heard == [("user", "I rang the vet.")]
    assert given(notes, source="user").heard == [("user", "I rang the vet."), ("user", "A good year.")]


def test_a_persons_thoughts_are_theirs_and_a_models_are_not_kept(given):
    rows = [{"type": "thought"}, {"type": "thinking", "role": "user"}, {"type": "thinking", "role": "assistant"}]
    assert given([each | {"text": "More hives?"} for each in rows]).heard == [("user", "More hives?")] * 2


# WDMA's own export, and formats that are not read


def test_our_export_loads_however_it_was_saved(memory, tmp_path, capsys):
    memory.remember(SAID[1])
    text = json.dumps(memory.export(), ensure_ascii=False)
    forms = [gzip.compress(text.encode()), text.encode("utf-16"), json.dumps(memory.export(), sort_keys=True, indent=1)]
    for form in forms:
        run_import(str(saved(tmp_path, form, "ana.json.gz")), Options(), None, as_json=False)
        assert "would load up to 1 new memory" in capsys.readouterr().out
    target = (str(tmp_path / "store"), "ana", None, None)
    run_import(str(saved(tmp_path, forms[0], "ana.gz")), Options(), target, as_json=False)
    with MemoryStore.open(target[0]) as store:
        assert [(each.id, each.text) for each in store.memory("ana").list()] == [(memory.list()[0].id, SAID[1])]
    with pytest.raises(InvalidInputError, match="cut short or damaged"):
        run_import(str(saved(tmp_path, forms[0][:-20], "ana.json.gz")), Options(), None, as_json=False)


@pytest.mark.parametrize(
    ("name", "content", "finding"),
    [
        ("a.json", '[{"header": "Search", "title": "Bees", "time": "2026-03-04"}]', "'header', 'title', 'time'"),
        ("a.jsonl", '{"type": "event", "payload": {}}\n{"type": "model", "payload": {}}', "line 1"),
        ("a.json", '[{"role": "admin", "email": "ana@example.com"}]', "'role', 'email'"),
        ("a.json", '[{"role": "user", "payload": "Hi"}]', "'role', 'payload'"),
        ("a.json", '{"name": "hive", "content": {"frames": 10}}', "'name', 'content'"),
        ("a.json", "[1, 2, 3]", "found 1"),
        ("chat.html", "<!DOCTYPE html>\n<html><body>Hi</body></html>", "HTML"),
        ("a.pdf", "%PDF-1.7", "PDF"),
        ("a.bin", b"ab\0\0\0\0cd" * 9, "not text"),
    ],
)
def test_a_format_that_is_not_understood_is_called_that(tmp_path, name, content, finding):
    with pytest.raises(InvalidInputError, match=f"{name} cannot be imported. Its format is not understood.*{finding}"):
        read(saved(tmp_path, content, name))


def test_markup_is_stored_if_that_is_asked_for(tmp_path):
    assert read(saved(tmp_path, "<html>Hi</html>", "a.html"), format=Format.TEXT).turns == [("user", "<html>Hi</html>")]


def test_an_export_in_several_files_names_the_one_at_fault(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(SAMPLES / "chatgpt.json", "conversations-000.json")
        archive.writestr("conversations-001.json", "[{")
    assert list(read(tmp_path / "export.zip").rejected) == ["conversations-001.json, line 1"]
