import warnings

from langchain_core.prompts import ChatPromptTemplate, PromptTemplate
from langchain_core.tools import BaseTool, tool

from tests.adapters.ways.base import SYSTEM_PROMPT, Exchange, Way
from wdma_adapters.langchain import WdmaMemory
from wdma_adapters.langchain.scripted import ScriptedChatModel

try:
    from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
    from langchain_classic.chains import ConversationChain
except ImportError:
    from langchain.agents import AgentExecutor, create_tool_calling_agent
    from langchain.chains import ConversationChain

AGENT_PROMPT = ChatPromptTemplate(
    [
        ("system", SYSTEM_PROMPT),
        ("placeholder", "{history}"),
        ("human", "{input}"),
        ("placeholder", "{agent_scratchpad}"),
    ]
)


def executor(model, memory, tools=(), **options):
    tools = [function if isinstance(function, BaseTool) else tool(function) for function in tools]
    agent = create_tool_calling_agent(model, tools, AGENT_PROMPT)
    return AgentExecutor(agent=agent, tools=tools, memory=memory, **options)


def conversation(model, memory):
    prompt = PromptTemplate.from_template(SYSTEM_PROMPT + "\n{history}\nHuman: {input}\nAI:")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return ConversationChain(llm=model, memory=memory, prompt=prompt)


class Executor(Way):
    def ask(self, user, text, *replies):
        model = ScriptedChatModel(replies=list(replies))
        return exchange(model, self.build(model).invoke({"input": text, "user_id": user}))

    async def aask(self, user, text, *replies):
        model = ScriptedChatModel(replies=list(replies))
        return exchange(model, await self.build(model).ainvoke({"input": text, "user_id": user}))

    def build(self, model):
        return executor(model, WdmaMemory(store=self.store, return_messages=True, **self.settings), self.tools)


class Conversation(Executor):
    def build(self, model):
        return conversation(model, WdmaMemory(store=self.store, **self.settings))


def exchange(model, result):
    answer = result.get("output") or result["response"]
    return Exchange(answer, [[str(message.content) for message in prompt] for prompt in model.prompts])
