"""The options by which a benchmark takes a model of yours."""

import pkgutil

UNLIMITED = {"llm_calls_per_hour": 1_000_000}
PATIENT = {"llm": 900}


def add_options(parser):
    parser.add_argument(
        "--llm",
        help="package.module:name of anything that llm= takes, or with --url the name of a model. Calls are unlimited.",
    )
    parser.add_argument("--url", help="of an OpenAI-style API, whose key is read from OPENAI_API_KEY")
    parser.add_argument("--max-tokens", type=int, help="of each answer, with --url")


def chosen(args):
    if args.llm is None or args.url is None:
        return args.llm and pkgutil.resolve_name(args.llm)
    return served(args.llm, args.url, args.max_tokens)


def served(name, url, max_tokens):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model=name, base_url=url, temperature=0, max_tokens=max_tokens, timeout=PATIENT["llm"])


def unhurried(policy):
    return policy.but(revision=UNLIMITED, timeouts=PATIENT)
