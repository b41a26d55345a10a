"""Tools that let a LlamaIndex agent manage its memory."""

from llama_index.core.tools import FunctionTool

from wdma_adapters.binding import DEFAULT_BUDGET, Binding, checked_user
from wdma_adapters.outage import OnOutage
from wdma_adapters.stores import StoreLike
from wdma_adapters.toolkit import Toolkit


def memory_tools(
    store: StoreLike,
    user: str | None = None,
    *,
    agent: str | None = None,
    project: str | None = None,
    budget: int = DEFAULT_BUDGET,
    timezone: str | None = None,
    on_outage: OnOutage = "raise",
) -> list[FunctionTool]:
    """Return `remember_fact`, `recall_memories` and `forget_memory`. Notes get the assistant's trust."""
    binding = Binding(store=store, agent=agent, project=project, budget=budget, timezone=timezone, on_outage=on_outage)
    owner = checked_user(user, "Pass user=... to memory_tools.")
    return [FunctionTool.from_defaults(function) for function in Toolkit(binding, lambda: (owner, None)).functions()]
