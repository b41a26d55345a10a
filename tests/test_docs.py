import re
from importlib import import_module

import pytest

import wdma_core
from tests.helpers import ROOT
from tools import reference

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_every_sample_runs_and_prints_what_follows_it(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, output in SAMPLE.findall(page.read_text()):
        exec(compile(code, page.name, "exec"), names)
        printed = capsys.readouterr().out
        assert not output or printed == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("path", reference.PAGES)
def test_the_reference_is_up_to_date(path):
    assert (ROOT / path).read_text(encoding="utf-8") == reference.PAGES[path](), "Run: make docs"


def test_the_public_surface_is_exactly_what_was_promised():
    promised, present = (
        set((ROOT / "tests" / "public_names.txt").read_text().splitlines()),
        set(reference.surface().splitlines()),
    )
    assert promised - present == set(), "Programs rely on these"
    assert present - promised == set(), "If these are meant to be promised, run: make docs"


def test_every_type_that_a_call_returns_is_importable_from_the_top():
    assert {name: getattr(wdma_core, name, None) for name in reference.result_types()} == reference.result_types()


def test_the_released_import_paths_still_lead_to_their_classes():
    for path in (ROOT / "tests" / "released_paths.txt").read_text().split():
        module, _, name = path.rpartition(".")
        assert getattr(import_module(module), name).__name__ == name
