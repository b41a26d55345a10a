"""Score what a model of yours gains and loses as llm=, against the same store before the model has read it.

python -m benchmarks.llm pairs --llm my_models:chat [--name NAME] [--sample N] [--show]
python -m benchmarks.llm facts --llm MODEL --url https://HOST/v1 [--sample N] [--show]

`pairs` scores revision on data/pairs_NAME.tsv. `facts` asks a question about each exchange of data/exchanges.toml,
which is answered if one line of the context holds all that it needs. Each pair or exchange costs one call.
"""

import argparse
import random
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks import own_model
from benchmarks.judge.examples import listed
from benchmarks.pairs import END, QUIET, START
from wdma_core import MemoryStore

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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["pairs", "facts"])
    parser.add_argument("--name", default="oblique_set_aside")
    parser.add_argument("--sample", type=int, help="score only so many, always the same")
    parser.add_argument("--show", action="store_true", help="print each case, before and after")
    own_model.add_options(parser, required=True)
    args = parser.parse_args()
    cases = listed(args.name) if args.measure == "pairs" else tomllib.loads(EXCHANGES.read_text("utf-8"))["exchange"]
    random.Random(0).shuffle(cases)
    totals = score(
        own_model.chosen(args), args.measure, cases[: args.sample], print if args.show else lambda line: None
    )
    for name, count in sorted(totals.items()):
        print(f"{name}: {count}")
