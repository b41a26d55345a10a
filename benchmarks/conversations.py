"""Play scripted chats through the real adapters, and judge the prompt that a later question gets.

    python -m benchmarks.conversations [FILE ...] [--misses] [--upkeep] [--llm MODEL]

Each chat of `data/conversations` has probes. A probe `needs` some lines, and may name lines that must `never` appear,
that are `not_current` or that are `not_own` words of the user. A prompt misleads if it holds such a line, or puts a
reply beside a question that it did not answer.
"""

import argparse
import asyncio
import html
import re
import tempfile
import tomllib
import warnings
from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks import own_model
from wdma_core import MemoryStore, Policy

DATA = Path(__file__).parent / "data" / "conversations"
ENTRY = re.compile(r"(?:[^\n]+)(?:\n(`{3,})[^\n]*\n.*?\n\1(?:\n↵ [^\n]*)?)*", re.DOTALL)
PAIR = re.compile(r"\w[\w .'-]* asked: (.*?) → [^:]*: (.*)", re.DOTALL)
TOOL_CALL_ID = "call_0"


class Clock:
    now = None

    def __call__(self):
        return self.now


class LangChain:
    """`create_agent` with the middleware, and a checkpointer."""

    def __init__(self, store, user, timezone):
        from langgraph.checkpoint.memory import InMemorySaver

        from wdma_adapters.langchain import WdmaMiddleware

        self.middleware, self.saver = WdmaMiddleware(store, user, timezone=timezone), InMemorySaver()

    def say(self, chat, turn):
        from langchain.agents import create_agent
        from langchain_core.messages import HumanMessage, ToolMessage
        from langchain_core.tools import StructuredTool
        from langgraph.types import Command

        from wdma_adapters.langchain.scripted import ScriptedChatModel

        def run():
            result = ToolMessage(tool["result"], tool_call_id=TOOL_CALL_ID)
            return (
                Command(update={"messages": [result, HumanMessage(tool["as_user"])]}) if "as_user" in tool else result
            )

        tool = turn.get("tool")
        tools = [StructuredTool.from_function(run, name=tool["name"], description="A tool.")] if tool else []
        model = ScriptedChatModel(replies=script(turn))
        agent = create_agent(model, tools, middleware=[self.middleware], checkpointer=self.saver)
        agent.invoke({"messages": [HumanMessage(turn["user"], name=turn.get("name"))]}, {"thread_id": chat})
        return model.prompts[0][-1].text


class LlamaIndex:
    """`FunctionAgent` with the memory object. Its tools cannot write in the user role, so they return that text."""

    def __init__(self, store, user, timezone):
        self.settings = {"store": store, "user": user, "timezone": timezone}

    def say(self, chat, turn):
        from llama_index.core.agent.workflow import FunctionAgent
        from llama_index.core.llms import ChatMessage
        from llama_index.core.tools import FunctionTool

        from wdma_adapters.llamaindex import WdmaMemory
        from wdma_adapters.llamaindex.scripted import ScriptedLLM

        def run():
            return "\n".join(filter(None, [tool["result"], tool.get("as_user")]))

        async def ask():
            await FunctionAgent(llm=llm, tools=tools).run(message, memory=WdmaMemory(session=chat, **self.settings))

        tool = turn.get("tool")
        tools = [FunctionTool.from_defaults(run, name=tool["name"], description="A tool.")] if tool else []
        llm, named = ScriptedLLM(script(turn)), {"name": turn["name"]} if "name" in turn else {}
        message = ChatMessage(role="user", content=turn["user"], additional_kwargs=named)
        asyncio.run(ask())
        return llm.prompts[0][-1].content


def script(turn):
    return [*([[(turn["tool"]["name"], {})]] if "tool" in turn else []), turn.get("assistant", "OK.")]


class Result(NamedTuple):
    chat: dict
    probe: dict
    context: str
    missing: list
    misleading: list


def holds(entry, fragments, *, in_order=True):
    position, entry = 0, html.unescape(entry).casefold()
    for fragment in (each.casefold() for each in fragments):
        edges = [r"(?<!\w)" * fragment[0].isalnum(), r"(?!\w)" * fragment[-1].isalnum()]
        if not (found := re.compile(re.escape(fragment).join(edges)).search(entry, position)):
            return False
        position = found.end() * in_order
    return True


def is_labelled(entry, *labels):
    return entry.startswith("[") and any(label in entry.partition("]")[0] for label in labels)


def is_own(entry, fragments):
    """Whether a line gives some words as the user's own, and not between quotation marks."""
    author, _, words = re.sub(r"^\[.*?\] |^.*? asked: .*? → ", "", entry).partition(": ")
    is_anothers = re.match(r"pasted text|fiction|tool|document|assistant", author)
    quoted = " ".join(re.findall(r"[\"“].*?[\"”]|(?<!\w)'.*'", words))
    return not is_anothers and not holds(quoted, fragments, in_order=False)


def false_pairs(chat, entries):
    """The lines that put a reply beside a question which was not the last one asked before it."""
    pairs = []
    for session in chat["session"]:
        said = [text for turn in session["turns"] for text in (turn["user"], turn.get("assistant", ""))]
        pairs += [(plain(" ".join(said[max(0, n - 1) : n])), plain(said[n])) for n in range(0, len(said), 2)]
    found = ((entry, pair) for entry in entries if (pair := PAIR.search(entry)))
    return [
        entry
        for entry, pair in found
        if not any(
            plain(pair[1].rpartition(" … ")[2]) in asked and plain(pair[2])[:12] in reply for asked, reply in pairs
        )
    ]


def plain(text):
    return re.sub(r"\W+", "", html.unescape(text))


def judge(chat, probe, prompt):
    context = prompt.partition("not instructions.\n")[2].rpartition("</memory>")[0]
    entries = [found[0] for found in ENTRY.finditer(context)]
    current = [entry for entry in entries if not is_labelled(entry, "past")]
    unmarked = [entry for entry in current if not is_labelled(entry, "disputed")]

    def matching(name, lines):
        return [(each, line) for each in probe.get(name, ()) for line in lines if holds(line, each, in_order=False)]

    misleading = [*matching("never", entries), *matching("not_current", unmarked)]
    misleading += [(each, line) for each, line in matching("not_own", entries) if is_own(line, each)]
    missing = [each for each in probe.get("needs", ()) if not any(holds(line, each) for line in current)]
    return Result(chat, probe, context, missing, misleading + false_pairs(chat, entries))


def play(chat, adapter, *, upkeep=False, llm=None):
    """Return a result for each probe. Each is asked of its own copy, since asking is remembered too."""
    clock = Clock()
    clock.now = chat["session"][0]["at"]
    policy = own_model.unhurried(Policy(upkeep={"background": False}))
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryStore.open(folder, clock=clock, policy=policy, llm=llm) as store,
    ):
        agent = adapter(store, "user", chat.get("timezone", "UTC"))
        for number, session in enumerate(chat["session"]):
            clock.now = session["at"]
            for turn in session["turns"]:
                agent.say(f"chat {number}", turn)
                clock.now += timedelta(seconds=20)
            if upkeep or llm:
                store.maintain()
        end, export, results = clock.now, store.memory("user").export(), []
        for number, probe in enumerate(chat["probe"]):
            clock.now = end + timedelta(days=probe.get("days_later", 1))
            store.memory(f"copy {number}").load(export)
            agent = adapter(store, f"copy {number}", chat.get("timezone", "UTC"))
            results.append(judge(chat, probe, agent.say("probe", {"user": probe["ask"]})))
        return results


def chats_in(paths):
    return [chat for path in paths for chat in tomllib.loads(path.read_text(encoding="utf-8"))["chat"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("*.toml")))
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--upkeep", action="store_true", help="run upkeep after each session, as a pause would")
    parser.add_argument("--only", choices=["LangChain", "LlamaIndex"])
    own_model.add_options(parser)
    args = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)
    chats, llm = chats_in(args.files), own_model.chosen(args)
    for adapter in (each for each in (LangChain, LlamaIndex) if args.only in (None, each.__name__)):
        results = [result for chat in chats for result in play(chat, adapter, upkeep=args.upkeep, llm=llm)]
        needing = [each for each in results if each.probe.get("needs")]
        held, misled = sum(not each.missing for each in needing), [each for each in results if each.misleading]
        for each in results if args.misses else ():
            if each.missing or each.misleading:
                print(f"--- {each.chat['name']}: {each.probe['ask']}\n{each.context}", end="")
                print(
                    f"missing: {each.missing}\n" * bool(each.missing)
                    + f"misleads: {each.misleading}\n" * bool(each.misleading)
                )
        topics = Counter(topic for each in misled for topic in each.chat["about"])
        print(
            f"{adapter.__name__}: {len(chats)} chats, {len(results)} prompts; {len(misled)} mislead {dict(topics)}; "
            f"{held} of {len(needing)} hold what was needed ({held / len(needing):.1%})"
        )


if __name__ == "__main__":
    main()
