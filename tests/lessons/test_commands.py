import pytest

from tests.helpers import call, turn

TRACEBACK = """============ test session starts ============
collected 0 items / 1 error
Traceback (most recent call last):
  File "tests/test_cart.py", line 1, in <module>
    from app import cart
ModuleNotFoundError: No module named 'app'
============ 1 error in 0.05s ============"""
NPM = 'npm ERR! code EUNSUPPORTEDPROTOCOL\nnpm ERR! Unsupported URL Type "workspace:": workspace:*\n\nExit code: 1'


def shell(command, output="ok"):
    return call("bash", {"command": command}, output)


def learned(memory, *steps):
    memory.remember_messages(turn("Get the project going", *steps))
    return [each.text for each in memory.lessons()]


def test_a_lesson_names_the_real_error_and_the_command_that_worked(memory):
    steps = shell("pytest", TRACEBACK), shell("ls", "app tests"), shell("python -m pytest", "3 passed")
    assert learned(memory, *steps) == [
        """bash can fail with "No module named 'app'". What worked: run `python -m pytest`, not `pytest`."""
    ]


def test_another_program_for_the_same_job_is_a_fix(memory):
    (text,) = learned(memory, shell("npm install", NPM), shell("cat package.json", "{}"), shell("pnpm install"))
    assert "Unsupported URL Type" in text
    assert "run `pnpm install`" in text


def test_a_command_that_had_to_come_first_is_named(memory):
    steps = shell("pytest", TRACEBACK), shell("git status"), shell("pip install -e ."), shell("pytest", "3 passed")
    assert learned(memory, *steps)[0].endswith("run `pip install -e .` before `pytest`.")


@pytest.mark.parametrize("command", ["ls -la", "git status", "npm test", "cat package.json", "npm install --help"])
def test_the_next_unrelated_command_is_no_fix(memory, command):
    assert learned(memory, shell("npm install", NPM), shell(command)) == []


def test_an_error_that_a_command_merely_prints_is_no_failure(memory):
    assert learned(memory, shell("cat ci.log", TRACEBACK), shell("cat ci.log.1")) == []


def test_of_some_code_only_the_change_is_kept(memory):
    code = "import pandas as pd\nrows = pd.read_csv('a.csv')\nprint(rows.{}('city').size())"
    error = "Traceback (most recent call last):\nAttributeError: 'DataFrame' object has no attribute 'group_by'"
    steps = (
        call("run_python", {"code": code.format(name)}, out) for name, out in (("group_by", error), ("groupby", "3"))
    )
    (text,) = learned(memory, *steps)
    assert "rows.groupby(" in text
    assert "import" not in text


def test_only_the_same_command_puts_a_lesson_to_the_test(memory):
    learned(memory, shell("pytest", TRACEBACK), shell("python -m pytest", "3 passed"))
    for command, is_retired in (("git pull", False), ("pytest", True)):
        for number in range(3):
            memory.remember_messages(turn("Get the project going", shell(command)), session=f"{command}{number}")
        assert memory.lessons()[0].retired is is_retired


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        (
            [shell("apt install tree", "sh: apt: not found"), shell("dnf install tree")],
            "run `dnf install tree`, not `apt install tree`",
        ),
        (
            [shell("./load", "error: connection refused"), shell("service db start"), shell("./load")],
            "run `service db start` before `./load`",
        ),
        (
            [shell("jq '.a' x.json", "null has no keys\n[exit 5]"), shell("jq '.items[0]' x.json")],
            "run `jq '.items[0]' x.json`, not `jq '.a' x.json`",
        ),
        (
            [call("get_invoice", {"id": "Q7"}, "Error: Q7 is a quote"), call("get_quote", {"id": "Q7"}, "40 euros")],
            "call get_quote instead",
        ),
    ],
    ids=["missing program", "no server", "script", "other tool"],
)
def test_a_job_that_was_done_another_way_teaches_that_way(memory, steps, advice):
    assert [text.partition("What worked: ")[2] for text in learned(memory, *steps)] == [f"{advice}."]


def test_a_call_that_only_prepared_a_retry_is_not_taken_for_its_stand_in(memory):
    failed, worked = (call("mail_report", {"id": "R1"}, text) for text in ("Error: the report is empty", "Mailed."))
    (text,) = learned(memory, failed, call("fill_report", {"id": "R1"}, "Filled."), worked)
    assert text.endswith("call fill_report first.")


def test_a_command_that_was_told_to_slow_down_teaches_nothing(memory):
    assert learned(memory, shell("./sync", "error: rate limit exceeded"), shell("./sync --key spare")) == []
