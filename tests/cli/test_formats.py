"""What each format gives. The LangChain, LlamaIndex and mem0 samples were written by those libraries."""

import gzip
import json
import sqlite3
import tracemalloc
import zipfile
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime

import pytest

from tests.cli.reading import SAMPLES, read, saved
from wdma_cli.importing.plan import Plan
from wdma_cli.importing.rows import Options
from wdma_cli.importing.sources import open_source
from wdma_core import InvalidInputError

BEES = [("user", "I keep bees in Tromsø."), ("assistant", "How many hives?")]
WEIGHING = [("user", "Weigh the east hive."), ("assistant", ""), ("tool", "41 kg")]
WEIGH_CALL = {"id": "c1", "type": "function", "function": {"name": "weigh", "arguments": '{"hive": "east"}'}}


@pytest.mark.parametrize("name", ["chatgpt.json", "claude.json"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_data_export_gives_the_chat_as_the_person_saw_it(tmp_path, name, packed):
    path = SAMPLES / name
    if packed:
        with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
            archive.write(path, "conversations.json")
            archive.writestr("user.json", "{}")
        path = tmp_path / "export.zip"
    found = read(path)
    assert found.turns == BEES
    assert found.sessions == ["c-1", "c-1"]
    assert found.times == [datetime(2026, 3, 4, 9, 15, tzinfo=UTC), datetime(2026, 3, 4, 9, 16, tzinfo=UTC)]


@pytest.mark.parametrize("writer", ["messages_to_dict", "dumpd", "model_dump", "openai"])
def test_langchain_dumps_keep_tool_calls(tmp_path, writer):
    from langchain_core import load, messages

    chat = [
        messages.HumanMessage("Weigh the east hive."),
        messages.AIMessage("", tool_calls=[{"name": "weigh", "args": {"hive": "east"}, "id": "c1"}]),
        messages.ToolMessage("41 kg", tool_call_id="c1"),
    ]
    write = {
        "messages_to_dict": messages.messages_to_dict,
        "dumpd": load.dumpd,
        "model_dump": lambda chat: [message.model_dump() for message in chat],
        "openai": messages.convert_to_openai_messages,
    }[writer]
    found = read(saved(tmp_path, json.dumps(write(chat)), "dump.json"))
    assert found.turns == WEIGHING
    assert found.messages[1]["tool_calls"] == [WEIGH_CALL]
    assert found.messages[2]["tool_call_id"] == "c1"


def test_langchain_sql_history_keeps_its_sessions(tmp_path):
    with closing(sqlite3.connect(tmp_path / "history.db")) as database:
        database.executescript((SAMPLES / "langchain.sql").read_text())
    found = read(tmp_path / "history.db")
    assert found.turns == [*BEES, ("user", "I am allergic to penicillin.")]
    assert found.sessions == ["s1", "s1", "s2"]


def test_sql_history_is_read_in_the_order_of_its_numbers(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE chat (id INTEGER, session_id TEXT, message TEXT)")
        database.executemany("INSERT INTO chat VALUES (?, 's', ?)", [(n, f'{{"content": "{n}"}}') for n in (10, 9)])
    assert read(tmp_path / "a.db").turns == [("user", "9"), ("user", "10")]


def test_a_llamaindex_chat_store_keeps_tool_calls_and_drops_thinking():
    found = read(SAMPLES / "llamaindex.json")
    assert found.turns == WEIGHING
    assert found.messages[1]["tool_calls"] == [WEIGH_CALL]
    assert set(found.sessions) == {"spring"}


async def test_llamaindex_sql_memory_keeps_its_times(tmp_path):
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import Memory
    from sqlalchemy.ext.asyncio import create_async_engine

    start = datetime.now(UTC).replace(microsecond=0)
    engine = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/chat.db")
    memory = Memory.from_defaults(session_id="spring", async_engine=engine, tokenizer_fn=str.split)
    await memory.aput_messages([ChatMessage(role=role, content=text) for role, text in BEES])
    await engine.dispose()
    found = read(f"sqlite:///{tmp_path}/chat.db")
    assert found.turns == BEES
    assert start <= found.times[0] <= datetime.now(UTC)


def test_a_mem0_export_keeps_metadata_and_times():
    found = read(SAMPLES / "mem0.json")
    assert found.turns == [("user", "Keeps bees in Tromsø"), ("user", "Is allergic to penicillin")]
    assert found.messages[0]["metadata"] == {"topic": "hobbies"}
    assert found.times[0] == datetime(2026, 12, 25, 12, 20, 47, 564677, tzinfo=UTC)


@pytest.fixture(scope="module")
def chroma(tmp_path_factory):
    import chromadb

    folder = tmp_path_factory.mktemp("chroma")
    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    client.create_collection("manuals").add(
        ids=["a"], embeddings=[[1.0, 0.0]], documents=["Smoke calms bees."], metadatas=[{"source": "guide.pdf"}]
    )
    client.create_collection("mem0").add(
        ids=["b"], embeddings=[[1.0, 0.0]], metadatas=[{"data": "Keeps bees", "user_id": "ana", "hash": "c4"}]
    )
    client.close()
    return folder


def test_a_chroma_collection_is_read_as_documents_and_left_untouched(chroma):
    before = (chroma / "chroma.sqlite3").read_bytes()
    [message] = read(chroma, table="manuals").messages
    assert (message["content"], message["source"], message["origin"]) == ("Smoke calms bees.", "document", "guide.pdf")
    assert (chroma / "chroma.sqlite3").read_bytes() == before


def test_mem0s_chroma_collection_is_read_as_the_users_memories(chroma):
    assert read(chroma, table="mem0").messages == [{"id": "b", "role": "user", "content": "Keeps bees"}]


def test_several_collections_need_a_choice(chroma):
    with pytest.raises(InvalidInputError, match="--table: manuals, mem0"):
        read(chroma)


def test_a_tool_result_inside_a_users_turn_is_not_the_users_word(tmp_path):
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "41 kg"}
    chat = [{"role": "user", "content": [result, {"type": "text", "text": "Is that heavy?"}]}]
    assert read(saved(tmp_path, json.dumps(chat), "a.json")).turns == [("tool", "41 kg"), ("user", "Is that heavy?")]


def test_a_conversations_name_and_date_may_follow_its_messages(tmp_path):
    chat = {"messages": [{"role": "user", "content": "Hi"}], "session_id": "s", "created_at": "2026-03-04"}
    found = read(saved(tmp_path, json.dumps(chat), "a.json"))
    assert (found.sessions, found.times) == (["s"], [date(2026, 3, 4)])


@pytest.mark.parametrize("line", ['{"messages": [{"role": "user", "content": "Hi"}]}', '[{"content": "Hi"}]'])
def test_each_line_of_conversations_is_its_own_session(tmp_path, line):
    assert read(saved(tmp_path, f"{line}\n{line}\n", "a.jsonl")).sessions == ["imported-1", "imported-2"]


def test_a_row_of_question_and_answer_is_two_turns(tmp_path):
    assert read(saved(tmp_path, "User,Assistant\nI keep bees in Tromsø.,How many hives?\nHi,Hello\n")).turns[:2] == BEES


def test_a_document_is_read_by_paragraph_under_its_headings():
    found = read(SAMPLES / "notes.md")
    assert [text for _, text in found.turns] == [
        "Hive notes\nThe east hive swarmed in May and moved\nto the birch behind the café.",
        "Supplies\nOrder each spring:\nwax foundation",
        "Supplies\nOrder each spring:\nfondant",
        "Supplies\n```sh\n# weigh the hives\n\nweigh --all\n```",
    ]
    assert {(message["source"], message["origin"]) for message in found.messages} == {("document", "notes.md")}


@pytest.mark.parametrize(
    "text",
    [
        "User: I keep bees in Tromsø.\nAssistant: How many hives?",
        "# Bees\n\n**Human:** I keep bees in Tromsø.\n\n---\n\n**AI**: How many hives?\n",
        "## You\nI keep bees in Tromsø.\n## ChatGPT\nHow many hives?\n",
        "You said:\nI keep bees in Tromsø.\nChatGPT said:\nHow many hives?\n",
    ],
)
def test_a_chat_saved_as_text_is_read_by_turn(tmp_path, text):
    assert read(saved(tmp_path, text, "chat.txt")).turns == BEES


@pytest.mark.parametrize("name", ["chat.csv", "chat.json", "chat.jsonl"])
def test_the_format_is_found_without_a_suffix_and_under_gzip(tmp_path, name):
    packed = saved(tmp_path, gzip.compress((SAMPLES / name).read_bytes()), "log.gz")
    assert read(packed).turns == read(SAMPLES / name).turns


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_document_is_streamed(tmp_path, indent):
    messages = [{"role": "user", "content": f"{number} " + "buzz " * 4000} for number in range(600)]
    path = saved(tmp_path, json.dumps({"messages": messages}, indent=indent), "large.json")
    tracemalloc.start()
    with ExitStack() as stack:
        stack.callback(tracemalloc.stop)
        assert Plan.survey(open_source(str(path), Options(), stack), Options()).total == 600
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2


def test_a_reply_belongs_to_the_user_before_it_and_a_row_of_nobodys_is_rejected(tmp_path):
    rows = "user_id,role,text\nClaude,user,Hi\n,assistant,Hi Claude\nben,user,Hey\n,assistant,Hi Ben\n,user,Who am I\n"
    found = read(saved(tmp_path, rows), from_users=("Claude",))
    assert (found.turns, list(found.rejected)) == ([("user", "Hi"), ("assistant", "Hi Claude")], ["line 6"])


def test_users_named_in_metadata_are_kept_apart(tmp_path):
    rows = [{"text": "I keep bees.", "metadata": {"user_id": name}} for name in ("ana", "ben")]
    with pytest.raises(InvalidInputError, match="--from-user"):
        read(saved(tmp_path, json.dumps(rows), "a.json"))


def test_one_key_of_a_chat_store_can_be_picked(tmp_path):
    chats = {"store": {name: [{"role": "user", "content": f"I am {name}."}] for name in ("ana", "ben")}}
    assert read(saved(tmp_path, json.dumps(chats), "a.json"), from_sessions=("ben",)).turns == [("user", "I am ben.")]


@pytest.mark.parametrize("source", ["https://example.com/faq", "handbook.pdf"])
def test_text_from_a_page_or_file_is_not_the_users_word(tmp_path, source):
    [message] = read(saved(tmp_path, json.dumps([{"text": "Rent is due.", "source": source}]), "a.json")).messages
    assert (message["source"], message["origin"]) == ("document", source)


@pytest.mark.parametrize("source", [None, "user"])
def test_labelled_lines_inside_a_message_open_no_turn(tmp_path, source):
    asked = "It crashes.\nModel: XPS 13\nSystem: Ubuntu"
    found = read(saved(tmp_path, f"User: {asked}\nAssistant: Try a restart.\n", "chat.txt"), source=source)
    assert found.turns == [("user", asked), ("assistant", "Try a restart.")]


@pytest.mark.parametrize(
    ("name", "content", "asked"),
    [
        ("a.csv", "question,answer,notes\nHow many?,Four.,checked\n", "How many?"),
        ("a.csv", "instruction,input,output\nCount.,The hives,Four.\n", "Count.\nThe hives"),
        ("a.json", '{"instruction": "Count.", "input": "", "output": "Four.", "comment": "x"}', "Count."),
    ],
)
def test_a_question_and_its_answer_outrank_remarks(tmp_path, name, content, asked):
    assert read(saved(tmp_path, content, name)).turns == [("user", asked), ("assistant", "Four.")]
