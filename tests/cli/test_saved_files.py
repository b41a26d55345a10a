"""Files as people save them give the result of a clean file, or a message that names the cause and the fix."""

import io
import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli.reading import SAMPLES, read, saved
from wdma_cli.choices import DateOrder
from wdma_cli.importing.json_stream import JsonStream
from wdma_core import InvalidInputError

CLEAN = (SAMPLES / "chat.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["chat.csv", "chat.json", "chat.jsonl", "chat.txt", "notes.md", "claude_code.jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_and_crlf_change_nothing(tmp_path, name, encoding):
    text = (SAMPLES / name).read_text(encoding="utf-8").replace("\n", "\r\n")
    assert read(saved(tmp_path, text.encode(encoding), name)) == read(SAMPLES / name)


@pytest.mark.parametrize(
    "text",
    [
        "José",
        "It costs €5 — “cheap”, she said…",
        "Größe: 42, Straße, Übung",
        "¿Dónde está la niña?",
        "naïve façade à l’été",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_western_text_is_decoded_exactly(tmp_path, text, encoding):
    assert read(saved(tmp_path, text.encode(encoding), "note.txt")).turns == [("user", text)]


@pytest.mark.parametrize("text", ["🐝🐝🐝 ✅ ★★★ ¯\\_(ツ)_/¯", "我养蜜蜂。", "┌──┬──┐ ≈≠≤ §§§", "ÀÉÎÕÜ àéîõü"])
def test_odd_but_valid_utf8_is_utf8(tmp_path, text):
    assert read(saved(tmp_path, text, "note.txt")).turns == [("user", text)]


def test_another_code_page_asks_for_its_name(tmp_path):
    path = saved(tmp_path, "Я держу пчёл на даче под Тверью.".encode("cp1251"), "note.txt")
    with pytest.raises(InvalidInputError, match="--encoding"):
        read(path)
    assert read(path, encoding="cp1251").turns == [("user", "Я держу пчёл на даче под Тверью.")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(", near", "¤").replace(",", ";").replace("¤", ", near"),
        CLEAN.replace(", near", "¤").replace(",", "\t").replace("¤", ", near"),
        CLEAN.replace("date,role,text", "Created At (UTC), SENDER ,Message"),
        CLEAN.replace(",user,", ",Human,").replace(",assistant,", ", AI ,"),
        'Chat log, "spring\n,,,\n\n' + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("date,", "date,time,").replace("-04 ", "-04,").replace("-25 ", "-25,"),
        CLEAN.replace("2026-03-04", "04/03/2026").replace("2026-03-25", "25/03/2026"),
        CLEAN.replace("2026-03-04", "3/4/26").replace("2026-03-25", "3/25/26"),
        CLEAN.replace("keep bees", "\x1b[32mkeep\xa0bees\x1b[0m\0"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_spreadsheets_habits_change_nothing(tmp_path, text):
    assert read(saved(tmp_path, text)) == read(SAMPLES / "chat.csv")


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-25T18:00:00Z",
        "2026/03/25 18:00",
        "25.03.2026 18:00",
        "3/25/2026 6:00 PM",
        "March 25th, 2026 at 6pm",
        "25-Mar-26 18:00",
        "Wed, 25 Mar 2026 19:00:00 +0100",
        "Wed Mar 25 2026 20:00:00 GMT+0200 (Eastern European Time)",
        "2026-03-25 13:00 EST",
        "2026年3月25日 18:00",
        "20260325180000",
        "1774461600",
        "1774461600000",
        "46106,75",
    ],
)
def test_usual_spellings_of_a_time(tmp_path, spelling):
    assert read(saved(tmp_path, f'date,text\n"{spelling}",Hi\n')).times == [datetime(2026, 3, 25, 18, tzinfo=UTC)]


@pytest.mark.parametrize("spelling", ["soon", "March 25", "18:00", "2026", "31/02/2026", "2026-03-25 18:00 IST"])
def test_a_time_that_needs_a_guess_is_rejected(tmp_path, spelling):
    found = read(saved(tmp_path, f"date,text\n{spelling},Hi\n"))
    assert (found.messages, list(found.rejected)) == ([], ["line 2"])


def test_an_ambiguous_date_names_the_flag_that_settles_it(tmp_path):
    path = saved(tmp_path, "date,text\n03/04/2026,Hi\n")
    with pytest.raises(InvalidInputError, match=r"03/04/2026 \(line 2\).*--date-order"):
        read(path)
    assert read(path, date_order=DateOrder.DMY).times == [date(2026, 4, 3)]
    assert read(path, date_order=DateOrder.MDY).times == [date(2026, 3, 4)]


def test_dates_in_both_orders_are_refused(tmp_path):
    with pytest.raises(InvalidInputError, match=r"line 2.*line 3.*--date-order"):
        read(saved(tmp_path, "date,text\n25/03/2026,Hi\n03/26/2026,Ho\n"))


def test_times_without_a_zone_take_the_one_given(tmp_path):
    path = saved(tmp_path, "date,text\n2026-07-01 12:00,Hi\n2026-07-01T12:00Z,Ho\n")
    assert [time.hour for time in read(path, timezone="Europe/Oslo").times] == [10, 12]


def test_a_file_of_several_users_is_not_poured_into_one(tmp_path):
    path = saved(tmp_path, "user_id,text\nana,I keep bees.\nben,My door code is 4711.\n")
    with pytest.raises(InvalidInputError, match=r"ana \(1\), ben \(1\).*--from-user"):
        read(path)
    assert read(path, from_users=("ana",)).turns == [("user", "I keep bees.")]


def test_a_table_without_a_text_column_names_the_flag(tmp_path):
    path = saved(tmp_path, "date,remark\n2026-03-04,Hi\n")
    with pytest.raises(InvalidInputError, match="--text-column"):
        read(path)
    assert read(path, text_column="Remark").turns == [("user", "Hi")]


def test_bad_rows_of_a_table_are_rejected_with_their_lines(tmp_path):
    found = read(
        saved(tmp_path, 'role,text\nuser,"two\nlines"\nwizard,Hi\nuser,a,b\nuser,\nuser,Ho\nuser,"open\nuser,x\n')
    )
    assert found.turns == [("user", "two\nlines"), ("user", "Ho")]
    causes = {"line 4": "wizard", "line 5": "3 cells", "line 6": "no text", "line 8": "never closes"}
    assert list(found.rejected) == list(causes)
    assert all(cause in found.rejected[place] for place, cause in causes.items())


def test_a_broken_line_costs_only_that_line(tmp_path):
    found = read(saved(tmp_path, '{"content": "cut\n{"content": "Hi"}\n7\n{"content": "Ho"}\n', "a.jsonl"))
    assert found.turns == [("user", "Hi"), ("user", "Ho")]
    assert list(found.rejected) == ["line 1", "line 3"]


def test_a_truncated_document_gives_what_came_before_the_cut(tmp_path):
    found = read(saved(tmp_path, '{"messages": [\n{"content": "Hi"},\n{"content": "H', "a.json"))
    assert (found.turns, list(found.rejected)) == ([("user", "Hi")], ["line 3"])


def test_a_row_added_at_the_top_leaves_the_other_ids_alone(tmp_path):
    longer = CLEAN.replace("topic\n", "topic\n2026-01-01,user,Happy new year,\n")
    assert read(saved(tmp_path, longer)).messages[1:] == read(SAMPLES / "chat.csv").messages


class Trickle(io.StringIO):
    def read(self, size=-1):
        return super().read(3)


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@settings(max_examples=60, deadline=None)
@given(st.lists(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6)))
def test_streamed_json_equals_parsed_json_wherever_the_blocks_end(values):
    stream = JsonStream(Trickle(text := json.dumps(values, indent=1)))
    assert [stream.value() for _ in stream.elements()] == values
    assert stream.line == text.count("\n") + 1
