import json

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.chat_engine import CondensePlusContextChatEngine, ContextChatEngine, SimpleChatEngine
from llama_index.core.memory import Memory
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode

from tests.adapters.ways.base import SYSTEM_PROMPT, Exchange, Way
from wdma_adapters.llamaindex import WdmaMemory, WdmaMemoryBlock
from wdma_adapters.llamaindex.scripted import ScriptedLLM


class Handbook(BaseRetriever):
    def _retrieve(self, query_bundle):
        return [NodeWithScore(node=TextNode(text="The office opens at nine."), score=1)]


class Function(Way):
    async def aask(self, user, text, *replies):
        llm = ScriptedLLM(self.script(replies))
        return exchange(llm, await self.agent(llm).run(user_msg=text, memory=self.memory(user)))

    def script(self, replies):
        return replies

    def agent(self, llm):
        return FunctionAgent(llm=llm, tools=self.tools, system_prompt=SYSTEM_PROMPT)

    def memory(self, user):
        return WdmaMemory.from_defaults(store=self.store, user=user, **self.settings)


class React(Function):
    def script(self, replies):
        return [
            (lambda prompt, reply=reply: in_react_form(reply(prompt))) if callable(reply) else in_react_form(reply)
            for reply in replies
        ]

    def agent(self, llm):
        return ReActAgent(llm=llm, tools=self.tools, system_prompt=SYSTEM_PROMPT)


class Workflow(Function):
    """A first agent hands every question over to the one that has the tools."""

    def script(self, replies):
        return [[("handoff", {"to_agent": "worker", "reason": "It has the tools."})], *replies]

    def agent(self, llm):
        front = FunctionAgent(name="front", description="Greets.", llm=llm, system_prompt=SYSTEM_PROMPT)
        worker = FunctionAgent(name="worker", description="Works.", llm=llm, tools=self.tools)
        return AgentWorkflow([front, worker], root_agent="front")


class Block(Function):
    """One block serves every user."""

    def __init__(self, store, tools, settings):
        super().__init__(store, tools, settings)
        self.users = {}
        self.block = WdmaMemoryBlock(store=store, user=self.users.get, **settings)

    def memory(self, user):
        memory = Memory.from_defaults(memory_blocks=[self.block], insert_method="user")
        self.users[memory.session_id] = user
        return memory


class SimpleEngine(Function):
    def ask(self, user, text, *replies):
        llm = ScriptedLLM(replies)
        return exchange(llm, self.engine(llm, self.memory(user)).chat(text))

    async def aask(self, user, text, *replies):
        llm = ScriptedLLM(replies)
        return exchange(llm, await self.engine(llm, self.memory(user)).achat(text))

    def engine(self, llm, memory):
        return SimpleChatEngine.from_defaults(llm=llm, memory=memory, system_prompt=SYSTEM_PROMPT)


class ContextEngine(SimpleEngine):
    def engine(self, llm, memory):
        return ContextChatEngine.from_defaults(Handbook(), llm=llm, memory=memory, system_prompt=SYSTEM_PROMPT)


class CondenseEngine(SimpleEngine):
    def engine(self, llm, memory):
        return CondensePlusContextChatEngine.from_defaults(
            Handbook(), llm=llm, memory=memory, system_prompt=SYSTEM_PROMPT
        )


def in_react_form(reply):
    if isinstance(reply, str):
        return f"Thought: I can answer.\nAnswer: {reply}"
    [(name, arguments)] = reply
    return f"Thought: I need a tool.\nAction: {name}\nAction Input: {json.dumps(arguments)}"


def exchange(llm, result):
    return Exchange(str(result), [[message.content or "" for message in prompt] for prompt in llm.prompts])
