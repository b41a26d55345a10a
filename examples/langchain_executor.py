"""An `AgentExecutor` that remembers. The chat model is scripted: put your own in its place."""

from tempfile import TemporaryDirectory

from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool

from wdma_adapters.langchain import WdmaMemory
from wdma_adapters.langchain.scripted import ScriptedChatModel
from wdma_core import MemoryStore

try:
    from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
except ImportError:  # LangChain 0.3
    from langchain.agents import AgentExecutor, create_tool_calling_agent


@tool
def order(dish: str) -> str:
    """Order a dish."""
    return f"One {dish} is on its way."


model = ScriptedChatModel(replies=["Noted.", [("order", {"dish": "fruit salad"})], "I ordered a fruit salad."])
prompt = ChatPromptTemplate(
    [("placeholder", "{chat_history}"), ("human", "{input}"), ("placeholder", "{agent_scratchpad}")]
)
agent = create_tool_calling_agent(model, [order], prompt)

with TemporaryDirectory() as folder, MemoryStore.open(folder) as store:
    for text in ["I am allergic to walnuts.", "Order me a dessert that I am not allergic to."]:
        memory = WdmaMemory(store=store, user="ana", memory_key="chat_history", return_messages=True)  # a new chat
        AgentExecutor(agent=agent, tools=[order], memory=memory).invoke({"input": text})

print("The second chat began with:", *(message.content for message in model.prompts[1]), sep="\n")
