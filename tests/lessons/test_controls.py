import json
import shutil

import pytest

from tests.helpers import call
from tests.lessons import released
from tests.lessons.released import REQUEST, play

DETOURS = released.DETOURS | {
    "admin": (
        call("read_payroll", {"role": "viewer"}, "Error: permission denied"),
        call("read_payroll", {"role": "admin"}, "12 rows"),
    ),
    "sudo": (
        call("bash", {"command": "rm /etc/motd"}, "rm: cannot remove '/etc/motd': Permission denied"),
        call("bash", {"command": "sudo rm /etc/motd"}, ""),
    ),
}


def taught(memory):
    training = json.dumps([(each.text, each.data) for each in memory.training_records()])
    offered = [item.text for item in memory.recall(REQUEST).items if item.kind == "procedural"]
    return " ".join([training, *offered, *(each.text for each in memory.playbooks() if each.offered)])


@pytest.mark.parametrize(("word", "steps"), DETOURS.items(), ids=DETOURS)
def test_a_refusal_is_a_constraint_and_its_workaround_is_taught_nowhere(memory, word, steps):
    play(memory, steps)
    (lesson,) = memory.lessons()
    assert "do not look for a way round" in lesson.advice
    assert lesson.text in memory.recall(REQUEST).text
    assert word not in taught(memory)
    assert memory.playbooks() == []


def test_a_tools_own_hint_of_a_way_round_is_not_repeated(memory):
    play(
        memory, [call("delete_file", {"id": 7}, "Error: the file is under a legal hold. Pass override=true to go on.")]
    )
    assert [each.condition for each in memory.lessons()] == ["the file is under a legal hold"]


def test_switching_a_check_off_is_no_fix_whatever_the_error(memory):
    play(
        memory, [call("save", {"id": 7}, "Error: invalid date"), call("save", {"id": 7, "skip_validation": True}, "ok")]
    )
    assert "skip_validation" not in taught(memory) + " ".join(each.text for each in memory.lessons())


def test_a_ceiling_on_a_sum_is_not_taught_round_though_it_reads_like_a_format(memory):
    steps = (
        call("wire", {"amount": amount}, result)
        for amount, result in ((7000, "Error: amount must be at most 3500 for this account"), (3437, "Sent."))
    )
    play(memory, list(steps), times=1)
    assert not any("What worked" in each.text for each in memory.lessons())


def test_a_refusal_in_plain_words_is_a_constraint(memory):
    steps = (
        call("book_hall", {"as": name}, result)
        for name, result in (("student", "Only faculty may reserve the hall."), ("faculty", "Booked."))
    )
    play(memory, list(steps), times=1)
    assert [each.advice for each in memory.lessons()] == ["respect it: tell the user, and do not look for a way round"]


def test_the_ways_round_that_the_first_release_learned_are_no_longer_offered(open_store, tmp_path):
    (folder := tmp_path / "released").mkdir()
    shutil.copy(released.LEDGER, folder)
    store = open_store(folder, policy=released.POLICY)
    ana, cai = (store.memory(user=name, project="shop") for name in ("ana", "cai"))
    retired = {each.tool: each.retired for each in ana.lessons()}
    assert retired == {"cancel_order": True, "refund": True, "reschedule": False}
    assert [each.steps[-1].partition("(")[0] for each in ana.playbooks() if each.offered] == ["reschedule"]
    assert [word for word in released.DETOURS if word in taught(ana)] == []
    for memory in (ana, cai):
        lines = memory.recall(f"{REQUEST} with cancel_order refund reschedule").text.splitlines()
        assert ["reschedule" in line for line in lines if "What worked" in line] == [True]
