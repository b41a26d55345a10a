"""Tools that let a LangChain agent manage its memory."""

from langchain_core.tools import BaseTool, StructuredTool

from wdma_adapters.binding import DEFAULT_BUDGET, Binding
from wdma_adapters.langchain.identity import current_timezone, current_user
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
) -> list[BaseTool]:
    """Return `remember_fact`, `recall_memories` and `forget_memory`. Notes get the assistant's trust.

    Without `user`, the run's context or `configurable` must hold a `user_id`. The model can never choose it.
    """
    binding = Binding(store=store, agent=agent, project=project, budget=budget, timezone=timezone, on_outage=on_outage)
    toolkit = Toolkit(binding, lambda: (current_user(user), current_timezone()))
    return [StructuredTool.from_function(function) for function in toolkit.functions()]
