import asyncio
from dataclasses import dataclass

SYSTEM_PROMPT = "You are Pip, a terse helper."


@dataclass
class Exchange:
    answer: str
    prompts: list[list[str]]
    """The text of each message of each model call."""

    @property
    def recalled(self):
        """What stood between the memory delimiters in the first call."""
        return "\n".join(self.prompts[0]).partition("<memory>")[2].rpartition("</memory>")[0]


class Way:
    """Each question starts a new chat, so whatever carries over came through long-term memory."""

    def __init__(self, store, tools, settings):
        self.store, self.tools, self.settings = store, tools, settings

    def ask(self, user, text, *replies):
        return asyncio.run(self.aask(user, text, *replies))

    async def aask(self, user, text, *replies):
        raise NotImplementedError
