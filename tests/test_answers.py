"""`benchmarks.answers`, with a real store and embedder and a scripted model on the loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("langchain_openai")

from benchmarks import own_model
from benchmarks.answers import report, scoring, sets
from benchmarks.answers.__main__ import attempt, main

FACTS = ["My dog is called Biscuit.", "I live in Berlin.", "I play the cello.", "I live in Lisbon."]
QUESTION = sets.Question("Where do I live?", ["Lisbon"])


def says(text, finish="stop", tokens=None):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": tokens and {"prompt_tokens": tokens}}


def refuses(message, **details):
    return 400, {"error": {"message": message, **details}}


class ChatApi(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.prompts.append(text := request["messages"][-1]["content"])
        status, body = self.server.script(request["model"], text)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatApi) as server:
        server.prompts, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def command(api, tmp_path):
    context = "\n".join(f"{number}. {text}" for number, text in enumerate(FACTS))
    sample = {"context": context, "questions": [QUESTION.text, "What is my dog called?"]}
    (tmp_path / "facts.json").write_text(json.dumps([sample | {"answers": [["Lisbon"], ["Biscuit"]]}]))
    return ["facts", str(tmp_path / "facts.json"), "--llm", "reader", "--url", api.url, "--window", "1000"]


def test_each_system_is_scored_on_what_it_showed_and_a_failed_call_is_counted(api, command, capsys):
    def script(model, text):
        if model == "judge":
            return says("No." if "Berlin" in text else "Yes.")
        if text.endswith("called?"):
            return refuses("out of credit") if all(fact in text for fact in FACTS) else says("Biscuit")
        return says("Berlin" if "Berlin" in text else "In Lisbon.", tokens=150)

    api.script = script
    assert main([*command, "--k", "2", "--judge", "judge"]) == 1

    lines = capsys.readouterr().out.splitlines()
    rows = {cells[0]: cells[1:] for cells in (line.strip("| ").split(" | ") for line in lines)}
    assert rows["WDMA"][:4] == ["2 of 2", "1.00 [0.34, 1.00]", "0.83 [0.24, 0.99]", "1.00 [0.34, 1.00]"]
    assert rows["plain top-2"][:4] == ["2 of 2", *["0.50 [0.09, 0.91]"] * 3]
    assert rows["full history"][:2] == ["1 of 2", "0.00 [0.00, 0.79]"]
    assert rows["WDMA minus full history"][:2] == ["1", "+1.00 [+1.00, +1.00]"]
    assert int(rows["plain top-2"][4]) < int(rows["full history"][4])
    assert rows["WDMA"][5] == "150"
    assert lines[-1].startswith("full history: 1 failed") and "out of credit" in lines[-1]
    assert any(f"2025-01-01:\nuser: {FACTS[1]}\nuser: {FACTS[3]}\n\n" in prompt for prompt in api.prompts)
    assert any(all(fact in prompt for fact in FACTS) for prompt in api.prompts)


@pytest.mark.parametrize(
    ("room", "response", "trouble", "calls"),
    [
        (200, says("Lisbon", tokens=110), "", 1),
        (99, says("Lisbon"), report.TOO_LONG, 0),
        (200, says("Lisbon", tokens=85), report.TOO_LONG, 1),
        (105, says("Lisbon", tokens=110), report.TOO_LONG, 1),
        (200, refuses("too long", code="context_length_exceeded"), report.TOO_LONG, 1),
        (200, refuses("too long", type="exceed_context_size_error"), report.TOO_LONG, 1),
        (200, says("", finish="length"), report.FAILED, 1),
        (200, (200, {"choices": []}), report.FAILED, 1),
    ],
)
def test_only_an_answer_to_the_whole_prompt_is_scored(api, room, response, trouble, calls):
    api.script = lambda *_: response
    result = attempt(own_model.served("reader", api.url, 8), None, room, [("user", " word" * 100)], QUESTION)
    assert (result.trouble, bool(result.scores), len(api.prompts)) == (trouble, not trouble, calls)


def test_an_unclear_verdict_is_not_taken_for_a_no(api):
    api.script = lambda *_: says("Lisbon")
    model = own_model.served("reader", api.url, 8)
    result = attempt(model, model, 100, [("user", QUESTION.text)], QUESTION)
    assert (result.trouble, result.scores) == (report.NOT_JUDGED, {"Contains the answer": True, "Token F1": 1})


def test_a_wrong_model_or_file_stops_the_run_with_its_cause(api, command):
    api.script = lambda *_: refuses("no such model")
    with pytest.raises(SystemExit, match=r"reader at .* does not answer: .*no such model"):
        main(command)
    with pytest.raises(SystemExit, match="cannot be read as locomo: KeyError: 'qa'"):
        main(["locomo", *command[1:]])


@pytest.mark.parametrize(
    ("said", "answers", "contains", "f1"),
    [
        ("The Hague.", ["hague"], True, 1),
        ("It is in New York", ["Boston", "New York"], True, 4 / 7),
        ("York, new", ["New York"], False, 1),
        ("25", ["5"], False, 0),
        ("B", ["A"], False, 0),
        ("", ["Lisbon"], False, 0),
    ],
)
def test_answers_are_compared_by_whole_words(said, answers, contains, f1):
    assert list(scoring.by_words(said, sets.Question("", answers)).values()) == [contains, pytest.approx(f1)]


def test_the_published_formats_are_read_in_order_of_time():
    chats = sets.longmemeval(
        {
            "question": "How many cats?",
            "answer": 2,
            "question_date": "2024/03/09 (Sat) 10:00",
            "haystack_dates": ["2024/03/02 (Sat) 09:00", "2024/03/01 (Fri) 09:00"],
            "haystack_sessions": [
                [{"role": "user", "content": "Two now."}, {"role": "assistant", "content": "Lovely."}],
                [{"role": "user", "content": "One cat."}],
            ],
        }
    )
    assert [(row["source"], row["text"]) for row in chats.rows] == [
        ("user", "One cat."),
        ("user", "Two now."),
        ("assistant", "Lovely."),
    ]
    assert (chats.questions, chats.now.day) == ([sets.Question("How many cats?", ["2"])], 9)
    friends = sets.locomo(
        {
            "conversation": {
                "session_1_date_time": "1:00 pm on 2 March, 2024",
                "session_1": [{"speaker": "Ines", "dia_id": "D1:1", "text": "I moved in 2020."}],
            },
            "qa": [{"question": "When?", "answer": 2020, "category": 2}, {"question": "Why?", "category": 5}],
        }
    )
    assert (friends.questions, friends.now.day) == ([sets.Question("When?", ["2020"])], 3)


def test_a_sample_follows_its_seed_and_drops_histories_that_it_does_not_ask_about():
    histories = [sets.History([], [f"{h}.{q}" for q in range(3)], None) for h in range(20)]
    few = sets.sampled(histories, 4, seed=0)
    assert sum(len(each.questions) for each in few) == 4 >= len(few)
    assert few == sets.sampled(histories, 4, seed=0) != sets.sampled(histories, 4, seed=1)
    assert sets.sampled(histories, None, seed=0) == histories
