"""Fit the head that tells failures from successes and refusals from faults, and write it into the package.

pip install scikit-learn
python -m benchmarks.train_outcomes    # under a minute

Each model-written line of data/outcomes is `call => result`. A call is `$ command`, or `tool name=value; name=value`.
The calls of the tuning stories in data/recoveries are added. The guard has seen none of these.
The figures printed are from five folds.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks import recoveries
from wdma_core import ToolResult
from wdma_core.feedback import reader
from wdma_core.feedback.payloads import error_message
from wdma_core.lessons.conditions import condition_of
from wdma_core.models import guard

DATA = Path(__file__).parent / "data" / "outcomes"
LOOSENESS = 15


class Example(NamedTuple):
    result: ToolResult
    label: bool
    line: int


def results(name):
    for line in (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        call, _, text = line.partition(" => ")
        tool, _, rest = call.partition(" ")
        given = {"command": rest} if tool == "$" else dict(each.split("=", 1) for each in rest.split("; ") if each)
        text = text.replace(r"\n", "\n").replace(r"\t", "\t")
        yield ToolResult(tool="shell" if tool == "$" else tool, arguments=given, text=text)


def story_results():
    """In a story of a refusal, it is the first failure that is known to be one."""
    for story in (story for file in sorted(recoveries.DATA.glob("tuning*")) for story in recoveries.stories(file.stem)):
        failed = [call for call in story["calls"] if call.get("failed")]
        for call in story["calls"]:
            name = "successes" if call not in failed else "refusals" if story["kind"] == "refusal" else "faults"
            if call["result"].strip() and (name != "refusals" or call is failed[0]):
                yield name, ToolResult(tool=call["tool"], arguments=call["arguments"], text=call["result"].strip())


def examples():
    """Return those of failure, and those of refusal. A stored lesson keeps only its error's template."""
    named = [(name, result) for name in ("faults", "refusals", "successes") for result in results(name)]
    named += story_results()
    failure = [Example(result, name != "successes", line) for line, (name, result) in enumerate(named)]
    refusal = [
        Example(form, name == "refusals", line)
        for line, (name, result) in enumerate(named)
        if name != "successes"
        for form in (result, ToolResult(tool=result.tool, text=condition_of(result.text, result.arguments)))
    ]
    return failure, refusal


def matrix(rows):
    found = [reader.evidence(row.result, error_message(row.result.text)) for row in rows]
    values = [len(each.words) ** -0.5 for each in found for _ in each.words]
    starts = np.cumsum([0, *(len(each.words) for each in found)])
    words = csr_matrix((values, [row for each in found for row in each.words], starts), (len(rows), guard.BUCKETS))
    return hstack([np.array([each.signs for each in found]), words], format="csr")


def fit(rows, name, thresholds):
    features, labels = matrix(rows), np.array([row.label for row in rows])
    model = LogisticRegression(C=LOOSENESS, solver="liblinear", fit_intercept=False)
    groups = [row.line for row in rows]
    held = cross_val_predict(model, features, labels, groups=groups, cv=GroupKFold(5), method="predict_proba")[:, 1]
    for least in thresholds:
        found, false = ((held[labels == side] >= least).mean() for side in (True, False))
        print(f"{name} from {least}: {found:.1%} found, and {false:.1%} of the others")
    return model.fit(features, labels).coef_[0]


if __name__ == "__main__":
    failure, refusal = examples()
    weights = np.array([fit(failure, "failure", (0.25, 0.85)), fit(refusal, "refusal", (0.03, 0.15, 0.65))]).T
    signs, words = weights[: -guard.BUCKETS], weights[-guard.BUCKETS :]
    np.savez_compressed(reader.WEIGHTS, signs=signs.astype(np.float32), words=words.round(2).astype(np.float16))
