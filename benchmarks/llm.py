"""Score what a model of yours gains and loses as llm=, against the same store before the model has read it.

python -m benchmarks.llm pairs --llm my_models:chat [--name NAME] [--sample N] [--show]
python -m benchmarks.llm facts --llm MODEL --url https://HOST/v1 [--sample N] [--show]
python -m benchmarks.llm checks [--show]    needs no model: which true and false facts of data/supports.tsv pass?

`pairs` scores revision on data/pairs_NAME.tsv. `facts` asks a question about each exchange of data/exchanges.toml,
which is answered if one line of the context holds all that it needs. Each pair or exchange costs one call.
"""

import argparse
import csv
import random
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks import own_model
from benchmarks.judge.examples import listed
from benchmarks.pairs import END, QUIET, START
from wdma_core import MemoryStore
from wdma_core.advice import support
from wdma_core.advice.said import Said
from wdma_core.records.memory import Record

EXCHANGES = Path(__file__).parent / "data" / "exchanges.toml"


def before_and_after(store, measure):
    before = measure()
    done = store.maintain().done
    return Counter(
        {f"{name}, without": count for name, count in before.items()}
        | {f"{name}, with": count for name, count in measure().items()}
        | {name: count for name, count in done.items() if name.startswith("llm_")}
    )


def score_pair(store, user, pair, report):
    memory, side = store.memory(user), "changes" if pair.is_change else "compatible"
    old = memory.remember(pair.earlier, at=START).id
    memory.remember(pair.later)

    def measure():
        statuses = {each.status.value for each in memory.sentences(old)}
        report(f"{side}, {sorted(statuses)}: {pair.earlier} | {pair.later}")
        marked = bool(statuses & {"superseded", "disputed"})
        return {side: 1, f"{side} marked": int(marked), f"{side} superseded": int("superseded" in statuses)}

    return before_and_after(store, measure)


def score_exchange(store, user, exchange, report):
    memory = store.memory(user)
    said = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(exchange["said"])]
    memory.remember_messages(said, session="chat")

    def measure():
        text = memory.preview(exchange["ask"]).text
        report(f"{exchange['ask']}\n{text}")
        is_answered = any(all(each in line for each in exchange["needs"]) for line in text.splitlines())
        return {"questions": 1, "answered": int(is_answered), "tokens": store.count_tokens(text)}

    counts = before_and_after(store, measure)
    report(f"facts: {[each.text for each in memory.list(tier='long_term') if each.form == 'fact']}\n")
    return counts


def score(llm, measure, cases, report=lambda line: None):
    one = score_pair if measure == "pairs" else score_exchange
    policy, total = own_model.unhurried(QUIET).but(revision={"llm_facts": measure == "facts"}), Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=lambda: END, policy=policy, llm=llm) as store,
    ):
        for number, case in enumerate(cases):
            total.update(one(store, str(number), case, report))
    return total


def score_checks(report):
    def said(text):
        return Said(Record(id="", text=text, said=(END,), recorded_at=END), (0, len(text)))

    counts = Counter()
    with EXCHANGES.with_name("supports.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            for side in ("true", "false"):
                passes = support.borne_out(row[side], said(row["sentence"]), [said(row["before"])]) is not None
                counts.update({f"{side} facts": 1, f"{side} facts kept": int(passes)})
                if passes != (side == "true"):
                    report(f"{side}: {row['before']} {row['sentence']} | {row[side]}")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["pairs", "facts", "checks"])
    parser.add_argument("--name", default="oblique_set_aside")
    parser.add_argument("--sample", type=int, help="score only so many, always the same")
    parser.add_argument("--show", action="store_true", help="print each case, before and after")
    own_model.add_options(parser)
    args = parser.parse_args()
    show = print if args.show else lambda line: None
    if args.measure == "checks":
        totals = score_checks(show)
    elif args.llm is None:
        parser.error("Name your model with --llm.")
    else:
        cases = (
            listed(args.name) if args.measure == "pairs" else tomllib.loads(EXCHANGES.read_text("utf-8"))["exchange"]
        )
        random.Random(0).shuffle(cases)
        totals = score(own_model.chosen(args), args.measure, cases[: args.sample], show)
    for name, count in sorted(totals.items()):
        print(f"{name}: {count}")
