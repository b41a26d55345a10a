import runpy

import pytest

from tests.helpers import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SHOWS = {
    "governed": ("30 days", "14 days"),
    "learning": ("meeting room?\n  ['2031-06-03']", "Traceback"),
    "executor": ("allergic to walnuts.\n</memory>", "Traceback"),
    "retriever": ("Norlys", "Birchway"),
    "block": ("called Miso.\n</memory>", "Traceback"),
    "credential": ("Paging whoever looks after ops.\n<memory>", "Traceback"),
    "agents": ("(supplier, agent scout): The price of cedar is 34 euros.", "40 euros"),
}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_an_example_prints_what_it_promises(path, capsys):
    runpy.run_path(str(path))
    present, absent = SHOWS.get(path.stem.rpartition("_")[2], ("Lisbon", "Berlin"))
    printed = capsys.readouterr().out
    assert present in printed
    assert absent not in printed
