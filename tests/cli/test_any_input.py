"""Whatever a file holds, importing it gives a result or a WdmaError. Every case is seeded.

For a longer search, set WDMA_FUZZ_CASES.
"""

import copy
import gzip
import io
import json
import os
import random
import sqlite3
import zipfile
from contextlib import ExitStack, closing, suppress

import pytest

from tests.cli.reading import SAMPLES, parsed, read, saved
from wdma_cli.choices import Format
from wdma_cli.importing.command import surveyed
from wdma_cli.importing.rows import Options
from wdma_cli.importing.run import Tally, import_messages
from wdma_core import WdmaError

CASES = int(os.environ.get("WDMA_FUZZ_CASES", "150"))
FILES = {path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir()) if path.suffix != ".sql"}
DOCUMENTS = [
    [json.loads(line) for line in content.splitlines() if line] if name.endswith("l") else json.loads(content)
    for name, content in FILES.items()
    if ".json" in name
]
PIECES = [
    *"\"'`,;|\t\r\n\0\x1a\x1b\ufeff\ud800\ue200\ue201\ue202{}[]<>#*-:\\ é²٣",
    *("User: ", "\nAssistant: ", "\n## ", "\n- ", "```", "role,text,date\n", "04/03/2026", "9999-12-31 23:59-23:59"),
    *("0001-01-01T00:00+14:00", "1e999", "NaN", "9" * 30, "10:00 EST", "GMT+99", "<think>", "</details>", "&#9"),
    *('<details type="tool_calls" ', 'type="x"', "<system-reminder>", "\ue200entity\ue202[", "【1†", "Thought: "),
    *("data:text/plain;base64,", "Note: Executed instead: a with arguments {}."),
]


def places(value):
    """Yields each container with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


KEYS = sorted(
    {key for _, key in places(DOCUMENTS) if isinstance(key, str)}
    | set("input results data lc kwargs tool_calls function_call function error outcome file_data origin".split())
    | set("store values sessions speaker question answer lc_source action prompt current_leaf_message_uuid".split())
)
WORDS = sorted(
    {each[key] for each, key in places(DOCUMENTS) if isinstance(each[key], str) and len(each[key]) < 25}
    | set("mcp_call shell_call_output file_search_call document input_file queued_command tether_quote tool".split())
)


def any_text(draw):
    return "".join(draw.choices(draw.choice([PIECES, PIECES + WORDS]), k=draw.randrange(12)))


def any_json(draw, depth=4):
    match draw.randrange(7 if depth else 4):
        case 0:
            return draw.choice([None, True, False, 0, -1, 1.5, 10**400, 1e308, float("nan"), float("inf"), [], {}])
        case 1:
            return any_text(draw)
        case 2 | 3:
            return draw.choice(WORDS)
        case 4:
            return [any_json(draw, depth - 1) for _ in range(draw.randrange(4))]
    return {draw.choice(KEYS): any_json(draw, depth - 1) for _ in range(draw.randrange(7))}


def changed_json(draw, document=None):
    document = copy.deepcopy(document or draw.choice(DOCUMENTS))
    for _ in range(draw.randint(1, 5)):
        container, key = draw.choice(list(places(document)) or [([0], 0)])
        match draw.randrange(4):
            case 0:
                del container[key]
            case 1 if isinstance(container, dict):
                container[draw.choice(KEYS)] = any_json(draw, 2)
            case _:
                container[key] = any_json(draw, 2)
    return document


def changed_bytes(draw, content):
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(content) + 1)
        patch = draw.choice([b"", draw.randbytes(2), any_text(draw).encode(errors="replace")])
        content = content[:start] + patch + content[start + draw.choice([0, len(patch), len(patch), 9, 10**6]) :]
    return content


def zipped(content, method):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writing:
        writing.writestr(zipfile.ZipInfo("conversations.json"), content, method)
    return archive.getvalue()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA page_size = 512")
        connection.executescript((SAMPLES / "langchain.sql").read_text(encoding="utf-8"))
        return connection.serialize()


def changed_file(draw):
    name = draw.choice(list(FILES))
    return name, changed_bytes(draw, FILES[name])


def changed_archive(draw):
    content = FILES["claude.json"]
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    packed = zipped(content, draw.choice(methods)) if draw.random() < 0.8 else gzip.compress(content, mtime=0)
    return "export", changed_bytes(draw, packed)


def any_name(draw):
    return "a" + draw.choice(["", ".json", ".csv", ".md", ".txt"])


STARTS = [b"", b"", b"\xff\xfe", b"\xef\xbb\xbf", b"\x1f\x8b", b"PK\x03\x04", b"SQLite format 3\0", b'{"']
MAKERS = {
    "bytes": lambda draw: (any_name(draw), draw.choice(STARTS) + draw.randbytes(draw.randrange(60))),
    "text": lambda draw: (any_name(draw), "".join(any_text(draw) for _ in range(6)).encode(errors="replace")),
    "json": lambda draw: ("a.json", json.dumps([any_json(draw) for _ in range(4)])),
    "changed json": lambda draw: ("a.json", json.dumps(changed_json(draw))),
    "changed file": changed_file,
    "changed archive": changed_archive,
    "changed database": lambda draw: ("a.db", changed_bytes(draw, database())),
}


def outcome(path, **options):
    """Reads a file, has the core check each message, and tells how far that got."""
    try:
        messages = read(path, **options).messages
    except WdmaError:
        return "refused"
    for message in messages:
        try:
            parsed([message])
        except WdmaError:
            return "rejected"
    return "read"


@pytest.mark.parametrize("kind", MAKERS)
def test_any_file_gives_a_result_or_an_error_of_ours(tmp_path, kind):
    outcomes = set()
    for seed in range(CASES):
        draw = random.Random(f"{kind} {seed}")
        name, content = MAKERS[kind](draw)
        try:
            outcomes.add(outcome(saved(tmp_path, content, name), format=draw.choice([None] * 9 + list(Format))))
        except Exception as error:
            raise AssertionError(f"Seed {seed} made {content!r:.2000}") from error
    assert outcomes >= {"read", "refused"}


def test_a_column_that_holds_another_type_than_it_declares_is_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
        connection.execute("CREATE TABLE chat (id NUMERIC, session_id DATE, message TEXT)")
        connection.execute("INSERT INTO chat VALUES ('first', 'spring', ?)", ['{"content": "Hi"}'])
    assert read(tmp_path / "a.db").sessions == ["spring"]


def test_any_list_of_messages_is_parsed_or_refused():
    refused = 0
    for seed in range(CASES * 2):
        draw = random.Random(seed)
        try:
            parsed(changed_json(draw, json.loads(FILES["responses.json"])))
        except WdmaError:
            refused += 1
    assert 0 < refused < CASES * 2


def imported(path, memory):
    """Returns the count of each outcome and the rejected rows, which together must be all that the file holds."""
    tally, rejected = Tally(), []
    with ExitStack() as stack:
        plan = surveyed(str(path), Options(), stack)
        list(import_messages(plan, memory, tally, rejected.append))
    assert plan.total == tally.read == tally.outcomes.total() + len(rejected)
    return tally.outcomes, rejected


def test_a_damaged_export_of_ours_is_loaded_or_refused(store, user, memory):
    memory.remember_messages([("user", "I keep bees."), ("assistant", "How many hives?")], session="s")
    export = memory.export()
    for damage in ({"said": []}, {"session": "\ud800"}):
        memories = [each | {"record": each["record"] | damage} for each in export["memories"]]
        with pytest.raises(WdmaError, match="damaged"):
            store.memory(f"other {user}").load(export | {"memories": memories})
    counts = []
    for seed in range(CASES // 3):
        with suppress(WdmaError):
            counts.append(store.memory(f"{seed} {user}").load(changed_json(random.Random(seed), export)))
    assert 0 < len(counts) < CASES // 3


def test_every_message_of_a_damaged_export_is_stored_or_rejected(tmp_path, memory):
    documents = [changed_json(random.Random(seed), DOCUMENTS[seed % len(DOCUMENTS)]) for seed in range(CASES // 15)]
    path = saved(tmp_path, json.dumps(documents).replace("user_id", "x").replace("account", "x"), "a.json")
    assert imported(path, memory)[0]["Stored."] > 0


@pytest.mark.parametrize("depth", [40, 400, 900, 20_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"messages":[', "]}"), ('{"parts":', "}")])
def test_deep_nesting_costs_only_its_line(tmp_path, depth, opening, closing):
    nest = opening * depth + "1" + closing * depth
    around = [
        "{}",
        '{"content":{}}',
        '{"text":"a","role":{}}',
        '{"text":"a","metadata":{"a":{}}}',
        '{"text":"a","at":{}}',
    ]
    around += ['{"type":"mcp_call","id":"m","error":{}}', '{"type":"function_call","call_id":{},"name":"a"}']
    for shape in around:
        path = saved(tmp_path, '{"text":"Hi"}\n' + shape.replace("{}", nest) + '\n{"text":"Ho"}\n', "a.jsonl")
        turns = read(path).turns
        assert (turns[0], turns[-1], outcome(path) != "refused") == (("user", "Hi"), ("user", "Ho"), True)


@pytest.mark.parametrize(
    "piece", [" ", "1", '"', "`", "[1,", '<details type="reasoning" ', "<system-reminder>", "\ue200"]
)
def test_a_very_long_line_is_read(tmp_path, piece):
    text = "a" + piece * (70_000 // len(piece))
    answer = {"role": "assistant", "content": text, "sources": [{}]}
    files = {
        "a.txt": f"User: {text}\nAssistant: {text}",
        "a.csv": f"text\n{text}",
        "a.json": json.dumps({"chat": {"messages": [answer]}}),
        "a.jsonl": json.dumps({"parentUuid": None, "type": "user", "message": {"content": text}}),
    }
    assert {outcome(saved(tmp_path, content, name)) for name, content in files.items()} == {"read"}


def test_what_every_row_repeats_is_not_repeated_at_any_length(tmp_path):
    long = "a" * 100_000
    notes = saved(tmp_path, f"# {long}\n\n{long}:\n" + "- Honey\n" * 50, "a.md")
    assert sum(len(text) for _, text in read(notes).turns) < notes.stat().st_size
    chat = saved(tmp_path, json.dumps({"id": long, "messages": ["Hi"] * 20}), "a.json")
    assert sum(map(len, read(chat).sessions)) < chat.stat().st_size


def test_many_faults_do_not_have_a_batch_checked_once_for_each(tmp_path, memory, monkeypatch):
    offered, remember = [], type(memory).remember_messages

    def counted(self, messages, **options):
        offered.extend(messages)
        return remember(self, messages, **options)

    monkeypatch.setattr(type(memory), "remember_messages", counted)
    rows = [{"role": "system", "content": "Hi", "at": f"{year}-01-01"} for year in (2026, 2999) * 200]
    outcomes, rejected = imported(saved(tmp_path, json.dumps(rows), "a.json"), memory)
    assert (len(rejected), outcomes.total()) == (200, 200)
    assert len(offered) < 30 * len(rows)


def test_a_session_that_cannot_be_named_costs_only_its_rows(tmp_path, memory):
    rows = [{"text": "I keep bees.", "session": name} for name in ("a\0", "b")]
    _, rejected = imported(saved(tmp_path, json.dumps(rows), "a.json"), memory)
    assert ([each.session for each in memory.list()], len(rejected)) == (["b"], 1)
