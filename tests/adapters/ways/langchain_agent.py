from langchain.agents import create_agent

from tests.adapters.ways.base import SYSTEM_PROMPT, Exchange, Way
from wdma_adapters.langchain import WdmaMiddleware
from wdma_adapters.langchain.scripted import ScriptedChatModel


class Middleware(Way):
    """One middleware serves every user."""

    def __init__(self, store, tools, settings):
        super().__init__(store, tools, settings)
        self.middleware = WdmaMiddleware(store, **settings)

    def ask(self, user, text, *replies):
        model, agent = self.build(replies)
        return exchange(model, agent.invoke({"messages": text}, context={"user_id": user}))

    async def aask(self, user, text, *replies):
        model, agent = self.build(replies)
        return exchange(model, await agent.ainvoke({"messages": text}, context={"user_id": user}))

    def build(self, replies):
        model = ScriptedChatModel(replies=list(replies))
        return model, create_agent(model, self.tools, system_prompt=SYSTEM_PROMPT, middleware=[self.middleware])


def exchange(model, result):
    return Exchange(result["messages"][-1].content, [[message.text for message in prompt] for prompt in model.prompts])
