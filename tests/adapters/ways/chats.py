"""One chat of many turns through each way in. Every turn builds its adapter anew, as another worker would."""

import asyncio
import warnings
from importlib.util import find_spec
from uuid import uuid4

import pytest

from tests.adapters.ways.base import SYSTEM_PROMPT

_NEEDS = {
    "middleware": "langgraph",
    "stateless": "langgraph",
    "graph": "langgraph",
    "lcel": "langchain",
    "history": "langchain",
    "executor": "langchain",
    "function_agent": "llama_index",
    "passed_history": "llama_index",
    "block": "llama_index",
    "simple_engine": "llama_index",
    "context_engine": "llama_index",
}
ALL = list(_NEEDS)
BOTH = ["middleware", "function_agent"]
WITH_TOOLS = ["middleware", "graph", "function_agent", "block"]
_ROLES = {"human": "user", "ai": "assistant"}


class Chat:
    def __init__(self, way, store, user, tools=(), **settings):
        if find_spec(_NEEDS[way]) is None:
            pytest.skip(f"{_NEEDS[way]} is not installed")
        self.way, self.store, self.user, self.tools, self.settings = way, store, user, list(tools), settings
        self.session, self.kept = f"chat {uuid4().hex[:8]}", None
        self.prompts = []
        """Every model call so far, as (role, text) pairs."""

    def another(self):
        return Chat(self.way, self.store, self.user, self.tools, **self.settings)

    def say(self, text, *replies, name=None, model=None):
        """Return what was recalled for this turn."""
        if _NEEDS[self.way] == "llama_index":
            from llama_index.core.llms import ChatMessage

            from wdma_adapters.llamaindex.scripted import ScriptedLLM

            scripted = ScriptedLLM(replies)
            message = ChatMessage(role="user", content=text, additional_kwargs={"name": name} if name else {})
            self.answer = str(asyncio.run(getattr(self, f"_{self.way}")(model or scripted, message)))
            sent = [[(each.role.value, each.content or "") for each in prompt] for prompt in scripted.prompts]
        else:
            from langchain_core.messages import HumanMessage

            from wdma_adapters.langchain.scripted import ScriptedChatModel

            scripted = ScriptedChatModel(replies=list(replies))
            self.answer = getattr(self, f"_{self.way}")(model or scripted, HumanMessage(text, name=name))
            sent = [[(_ROLES.get(each.type, each.type), str(each.content)) for each in one] for one in scripted.prompts]
        self.prompts += sent
        if not sent:
            return ""
        *before, (_, last) = sent[0]
        is_apart = len(before) > 1 and before[-2][1].endswith("</memory>")
        return (before[-2][1] if is_apart else last).rpartition("</memory>")[0].partition("not instructions.\n")[2]

    def talk(self, *texts):
        """Play the user's and the assistant's words in turn."""
        for asked, answered in zip(texts[::2], [*texts[1::2], "OK."], strict=False):
            self.say(asked, answered)
        return self

    def ask_anew(self, text):
        return self.another().say(text)

    def _saver(self):
        from langgraph.checkpoint.memory import InMemorySaver

        self.kept = self.kept or InMemorySaver()
        return self.kept

    def _agent(self, model, **options):
        from langchain.agents import create_agent

        from wdma_adapters.langchain import WdmaMiddleware

        memory = WdmaMiddleware(self.store, self.user, **self.settings)
        return create_agent(model, self.tools, system_prompt=SYSTEM_PROMPT, middleware=[memory], **options)

    def _middleware(self, model, message):
        result = self._agent(model, checkpointer=self._saver()).invoke(
            {"messages": message}, {"thread_id": self.session}
        )
        return result["messages"][-1].text

    def _stateless(self, model, message):
        """As behind a web API, where the client sends the whole chat as plain dicts."""
        self.kept = [*(self.kept or ()), {"role": "user", "content": message.content}]
        answer = self._agent(model).invoke({"messages": self.kept})["messages"][-1]
        self.kept.append({"role": "assistant", "content": answer.content})
        return answer.text

    def _graph(self, model, message):
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.prebuilt import ToolNode, tools_condition

        from wdma_adapters.langchain import with_memory

        model = with_memory(model, self.store, self.user, **self.settings).bind_tools(self.tools)
        graph = StateGraph(MessagesState).add_node("tools", ToolNode(self.tools)).add_edge("tools", "talk")
        graph.add_node(
            "talk", lambda state: {"messages": model.invoke([("system", SYSTEM_PROMPT), *state["messages"]])}
        )
        graph.add_edge(START, "talk").add_conditional_edges("talk", tools_condition)
        return (
            graph.compile(self._saver()).invoke({"messages": message}, {"thread_id": self.session})["messages"][-1].text
        )

    def _chain(self, model):
        from langchain_core.prompts import ChatPromptTemplate

        from wdma_adapters.langchain import with_memory

        prompt = ChatPromptTemplate([("system", SYSTEM_PROMPT), ("placeholder", "{history}"), ("human", "{input}")])
        return with_memory(prompt | model, self.store, self.user, **self.settings)

    def _lcel(self, model, message):
        answer = self._chain(model).invoke({"input": message.content, "history": self.kept or []})
        self.kept = [*(self.kept or ()), ("human", message.content), answer]
        return answer.text

    def _history(self, model, message):
        from langchain_core.runnables.history import RunnableWithMessageHistory

        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            chain = RunnableWithMessageHistory(
                self._chain(model),
                lambda session: self._legacy().chat_memory,
                input_messages_key="input",
                history_messages_key="history",
            )
        return chain.invoke({"input": message.content}, {"configurable": {"session_id": self.session}}).text

    def _legacy(self):
        from wdma_adapters.langchain import WdmaMemory

        return WdmaMemory(store=self.store, user=self.user, session=self.session, return_messages=True, **self.settings)

    def _executor(self, model, message):
        from tests.adapters.ways.langchain_legacy import executor

        return executor(model, self._legacy(), self.tools).invoke({"input": message.content})["output"]

    def _memory(self, **more):
        from wdma_adapters.llamaindex import WdmaMemory

        return WdmaMemory(store=self.store, user=self.user, **{"session": self.session} | self.settings | more)

    async def _run(self, llm, message, **options):
        from llama_index.core.agent.workflow import FunctionAgent

        agent = FunctionAgent(llm=llm, tools=self.tools, system_prompt=SYSTEM_PROMPT, streaming=False)
        return await agent.run(message, **options)

    async def _function_agent(self, llm, message):
        return await self._run(llm, message, memory=self._memory())

    async def _passed_history(self, llm, message):
        memory = self._memory(session=None)
        answer = await self._run(llm, message, memory=memory, chat_history=self.kept)
        self.kept = await memory.aget_all()
        return answer

    async def _block(self, llm, message):
        from llama_index.core.memory import Memory

        from wdma_adapters.llamaindex import WdmaMemoryBlock

        block = WdmaMemoryBlock(store=self.store, user=self.user, **self.settings)
        memory = Memory.from_defaults(self.session, self.kept, memory_blocks=[block])
        answer = await self._run(llm, message, memory=memory)
        self.kept = await memory.aget_all()
        return answer

    async def _simple_engine(self, llm, message):
        from tests.adapters.ways.llamaindex import SimpleEngine

        return await SimpleEngine.engine(None, llm, self._memory()).achat(message.content)

    async def _context_engine(self, llm, message):
        from tests.adapters.ways.llamaindex import ContextEngine

        return await ContextEngine.engine(None, llm, self._memory()).achat(message.content)
