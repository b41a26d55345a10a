"""python -m benchmarks.governance [--wording tuning] [--only SWITCH ...] [--write]

Compares five systems, then switches off each of WDMA's mechanisms on the stories that can show it. --write replaces the
tables and the plot in docs/. Work on the product with --wording tuning, so that the scored stories stay unseen.
"""

import argparse
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from benchmarks.governance import errands, families, lives, report
from benchmarks.governance.ablations import ABLATIONS, without
from benchmarks.governance.systems import BASELINES, EMBEDDER, Clock, Wdma, models_asked_once
from benchmarks.relevance.histories import histories
from wdma_core import MemoryStore

DOCS = Path(__file__).parents[2] / "docs"


def stories(wording):
    """Return the cases of each family. The short ones have only the scored wording."""
    labelled = [each for each in histories(lives.HISTORIES[wording]) if not each.rows[0]["speaker"]]
    return (families.FAMILIES if wording == "scored" else {}) | {
        lives.long_lives: lives.lives(wording),
        lives.labelled_histories: labelled[:14],
        errands.recurring_tasks: errands.workplaces(wording),
    }


def play(make_system, family, cases):
    found = defaultdict(list)
    for case in cases:
        for measure, value in family(make_system(), case):
            found[measure].append(value)
    return found


def play_wdma(policy, family, cases):
    clock = Clock()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=clock, policy=policy, embedder=EMBEDDER) as store,
    ):
        return play(lambda: Wdma(store, clock), family, cases)


def measured(told, only):
    """Return what each system's prompts held in each family, and a row for each ablation."""

    @cache
    def played(switches, family):
        return play_wdma(without(switches), family, told[family])

    def row(switches, family, measure):
        on, off = (played(each, family)[measure] for each in (switches.partition(" ")[2], switches))
        return report.Row(switches, family.__name__, measure, on, off)

    rows = [row(*each) for each in ABLATIONS if each[1] in told and (not only or each[0].split()[0] in only)]
    compared = [] if only else [each for each in (*families.FAMILIES, lives.long_lives) if each in told]
    systems = {
        name: {family.__name__: play(system, family, told[family]) for family in compared}
        for name, system in BASELINES.items()
    }
    return systems | {"WDMA": {family.__name__: played("", family) for family in compared}}, rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wording", choices=lives.HISTORIES, default="scored")
    parser.add_argument(
        "--only", nargs="+", choices=sorted({each[0].split()[0] for each in ABLATIONS}), metavar="SWITCH"
    )
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.write and (options.only or options.wording != "scored"):
        parser.error("--write publishes the whole scored run, so it takes no --only and no other --wording")
    with models_asked_once():
        systems, rows = measured(stories(options.wording), options.only)
    if options.write:
        (DOCS / "governance.md").write_text(report.page(systems, rows), encoding="utf-8")
        (DOCS / "ablation.svg").write_text(report.plot(rows), encoding="utf-8")
    print(report.page(systems, rows) if options.write else report.ablation_table(rows))
