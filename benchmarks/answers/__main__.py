"""Score a model's answers on public data that you supply, given WDMA's context, plain top-k or the full history.

python -m benchmarks.answers SET FILE --llm MODEL --url https://HOST/v1 --window TOKENS [--sample N] [--judge MODEL]

locomo         LoCoMo, as its authors publish it, without the questions that have no answer
longmemeval    LongMemEval, as its authors publish it
facts          FactConsolidation: [{context, questions, answers}]
changes        [{turns: [{text, at, group}], probes: [{query, answer}]}]

The API's key is read from OPENAI_API_KEY. The exit status is 1 if any call failed.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from benchmarks import own_model
from benchmarks.answers import prompts, report, scoring, sets
from benchmarks.answers.asking import NoAnswerError, TooLongError, ask, call, count_tokens
from benchmarks.answers.report import FAILED, NOT_JUDGED, TOO_LONG, Result


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=sets.SETS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--llm", required=True, help="the name of the model that answers")
    parser.add_argument("--url", required=True, help="of an OpenAI-style API")
    parser.add_argument("--window", required=True, type=positive, help="the model's context window, in tokens")
    parser.add_argument("--max-tokens", type=positive, default=256, help="of each answer (default: %(default)s)")
    parser.add_argument("--judge", help="the name of a model that says whether each answer is right")
    parser.add_argument("--judge-url", help="of the judge's API, if it is another. It is sent the same key.")
    parser.add_argument("--k", type=positive, default=10, help="messages in plain top-k (default: %(default)s)")
    parser.add_argument("--sample", type=positive, help="ask only so many questions")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--show", action="store_true", help="print each answer")
    args = parser.parse_args(arguments)
    if args.window <= args.max_tokens:
        parser.error("--window must be larger than --max-tokens.")
    if not os.environ.get("OPENAI_API_KEY"):
        parser.error("Set OPENAI_API_KEY, to any text if your server needs no key.")
    return args


def reached(name, url, max_tokens):
    """Return a model that has answered once, so that a wrong name or URL shows before a history is loaded."""
    model = own_model.served(name, url, max_tokens)
    try:
        call(model, [("user", "Say yes.")])
    except NoAnswerError as error:
        raise SystemExit(f"{name} at {url} does not answer: {error}") from error
    return model


def attempt(model, judge, room, prompt, question):
    result = Result(count_tokens(prompt))
    try:
        result.reply = ask(model, prompt, room)
        result.scores = scoring.by_words(result.reply.text, question)
        if judge:
            result.scores |= scoring.by_judge(judge, result.reply.text, question)
    except NoAnswerError as error:
        result.trouble = NOT_JUDGED if result.reply else TOO_LONG if isinstance(error, TooLongError) else FAILED
        result.cause = str(error)
    return result


def main(arguments=None):
    args = parse(arguments)
    histories = sets.sampled(sets.read(args.set, args.file), args.sample, args.seed)
    model = reached(args.llm, args.url, args.max_tokens)
    judge = args.judge and reached(args.judge, args.judge_url or args.url, args.max_tokens)
    systems = {
        "WDMA": prompts.wdma,
        f"plain top-{args.k}": partial(prompts.top_k, k=args.k),
        "full history": prompts.full_history,
    }
    results = {system: [] for system in systems}
    for number, history in enumerate(histories, 1):
        for system, notes_for in systems.items():
            print(f"History {number} of {len(histories)}: {system}", file=sys.stderr)
            for question, notes in zip(history.questions, notes_for(history), strict=True):
                prompt = prompts.prompt(notes, question, history.now)
                result = attempt(model, judge, args.window - args.max_tokens, prompt, question)
                results[system].append(result)
                if args.show:
                    said = repr(result.reply.text) if result.reply else result.trouble
                    print(f"{system}: {question.text!r} {question.answers}: {said} {result.scores}", flush=True)
    print(*report.table(results), "", *report.remarks(results), sep="\n")
    return int(any(each.trouble in (FAILED, NOT_JUDGED) for some in results.values() for each in some))


if __name__ == "__main__":
    sys.exit(main())
