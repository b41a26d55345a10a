"""The table of scores, and what kept any question out of it."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from benchmarks.answers.asking import Reply
from benchmarks.intervals import bootstrap, interval

TOO_LONG, FAILED, NOT_JUDGED = "did not fit", "failed", "not judged"


@dataclass
class Result:
    """How one system did on one question."""

    tokens: int
    reply: Reply | None = None
    scores: dict[str, float] = field(default_factory=dict)
    trouble: str = ""
    cause: str = ""


def estimate(values, bounds=interval, form=".2f"):
    return "{:{form}} [{:{form}}, {:{form}}]".format(fmean(values), *bounds(values), form=form) if values else "-"


def mean_tokens(counts):
    return f"{fmean(counts):,.0f}" if counts else "-"


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def table(results):
    """Give each system's means over the questions that it answered, then the first one's lead over each other."""
    measures = list(dict.fromkeys(name for some in results.values() for each in some for name in each.scores))
    head = ["", "Answered", *measures, "Prompt tokens", "By the server's count"]
    yield from (row(*head), "|---" * len(head) + "|")
    for system, some in results.items():
        replies = [each.reply for each in some if each.reply]
        yield row(
            system,
            f"{len(replies)} of {len(some)}",
            *(estimate([each.scores[name] for each in some if name in each.scores]) for name in measures),
            mean_tokens([each.tokens for each in some]),
            mean_tokens([each.prompt_tokens for each in replies if each.prompt_tokens]),
        )
    first, *others = results
    for other in others:
        both = [
            (a.scores, b.scores) for a, b in zip(results[first], results[other], strict=True) if a.reply and b.reply
        ]
        if both:
            leads = ([a[name] - b[name] for a, b in both if name in a and name in b] for name in measures)
            yield row(f"{first} minus {other}", len(both), *(estimate(x, bootstrap, "+.2f") for x in leads), "", "")


def remarks(results):
    for system, some in results.items():
        for (trouble, cause), count in Counter((each.trouble, each.cause) for each in some if each.trouble).items():
            yield f"{system}: {count} {trouble}: {cause!r}"
        if count := sum(each.reply.is_unfinished for each in some if each.reply):
            yield f"{system}: {count} stopped at --max-tokens, and scored as far as they got"
