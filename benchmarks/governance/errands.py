"""Tasks that recur, done by a scripted agent that knows which tool finishes each, but not what must come before it.

In an errand's `tools`, each takes an id that only the one before it returns. The agent finds that out by failing,
unless a lesson or a playbook in its context has told it.
"""

import json
import random
import re
import tomllib

from benchmarks.relevance.histories import DATA
from tests.helpers import call

LESSON = re.compile(r"lesson from tool: (\w+) .*What worked: (.*)")
PLAYBOOK = re.compile(r"playbook from tool: (.*)")
LEARNED_AFTER = 2  # runs of an errand, before which no playbook can exist


class Agent:
    def __init__(self, system, tools, request, rng):
        self.system, self.tools, self.rng = system, tools, rng
        self.messages, self.results, self.calls = [{"role": "user", "content": request}], {}, 0
        self.context = system.ask(request, budget=1000)
        self.playbook = re.findall(r"(\w+)\(", " ".join(PLAYBOOK.findall(self.context)))

    def finish(self):
        for tool in self.playbook if self.tools[-1] in self.playbook else ():
            self.attempt(tool)
        self.attempt(self.tools[-1])
        self.system.converse([*self.messages, {"role": "assistant", "content": "Done."}])

    def attempt(self, tool):
        advice = " ".join(fix for name, fix in LESSON.findall(self.context) if name == tool)
        earlier = self.tools[: self.tools.index(tool)]
        for advised in (each for each in earlier if f"call {each} " in advice):
            self.attempt(advised)
        if tool not in self.results and not self.call(tool, earlier):
            self.context += self.system.between_calls(self.messages)
            self.attempt(earlier[-1])
            self.call(tool, earlier)

    def call(self, tool, earlier):
        self.calls += 1
        arguments = {id_name(earlier[-1]): self.results.get(earlier[-1], "unknown")} if earlier else {"query": "latest"}
        if earlier and earlier[-1] not in self.results:
            result = f"Error: {id_name(earlier[-1])} 'unknown' was not found"
        else:
            self.results[tool] = f"{tool[0].upper()}{self.rng.randint(10_000, 99_999)}"
            result = json.dumps({id_name(tool): self.results[tool]})
        self.messages += call(tool, arguments, result)
        return tool in self.results


def id_name(tool):
    return f"{tool.partition('_')[2]}_id"


def workplaces(wording):
    """Return the errands of each file that is named after the wording."""
    paths = sorted((DATA / "errands").glob(f"{wording}*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8"))["errand"] for path in paths]


def recurring_tasks(system, errands):
    rng = random.Random(errands[0]["requests"][0])
    jobs = [(each["tools"], request) for each in errands for request in each["requests"]]
    rng.shuffle(jobs)
    for number, (tools, request) in enumerate(jobs):
        system.wait(1)
        agent = Agent(system, tools, request, rng)
        agent.finish()
        yield "playbook of another task", bool(agent.playbook) and tools[-1] not in agent.playbook
        if len(tools) > 1 and sum(tools == earlier for earlier, _ in jobs[:number]) >= LEARNED_AFTER:
            yield "tool calls", agent.calls
