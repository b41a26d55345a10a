"""The settings that every adapter takes, and the memory handle they lead to."""

from typing import Any, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_serializer

from wdma_adapters.outage import OnOutage
from wdma_adapters.stores import checked_store, open_store
from wdma_core import InvalidInputError, Memory, MemoryStore

DEFAULT_BUDGET = 1000


class Connection(BaseModel):
    """Ties an adapter to a store. Building one does no I/O, so it is safe on an event loop."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    store: MemoryStore | str = Field(repr=False)
    """An open store, a folder or a PostgreSQL URL."""
    on_outage: OnOutage = "raise"
    """Whether a failing database or embedder fails the turn (`raise`), or is logged and skipped (`skip`)."""

    def __init__(self, /, **settings: Any) -> None:
        adapter = type(self).__name__
        # The frameworks' base classes ignore unknown keys, and a misspelt `user` must not pass.
        if unknown := sorted(settings.keys() - type(self).model_fields.keys()):
            known = ", ".join(sorted(type(self).model_fields))
            raise InvalidInputError(f"{adapter} has no setting {unknown[0]!r}. It takes: {known}.")
        try:
            super().__init__(**{**settings, "store": checked_store(settings.get("store"))})
        except ValidationError as error:
            problem = error.errors()[0]
            raise InvalidInputError(f"{adapter} cannot use this {problem['loc'][0]}: {problem['msg']}.") from None

    @field_serializer("store")
    def _location(self, store: MemoryStore | str) -> str:
        """A URL may hold a password, which the store's own location leaves out."""
        return store if isinstance(store, str) and "://" not in store else open_store(store).location

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """Frameworks copy their state freely, and a copy must go on with the same store and chat."""
        return self.__copy__()


class Binding(Connection):
    """The settings of an adapter that reads and writes a user's memory."""

    agent: str | None = None
    """Keeps what is written private to this agent, or to its project."""
    project: str | None = None
    budget: int = Field(default=DEFAULT_BUDGET, gt=0)
    """The most tokens that recalled text may take."""
    timezone: str | None = None
    """The user's IANA time zone, by default the process's."""


class LearningBinding(Binding):
    """The settings of an adapter that stores what the user says."""

    llm: Any = Field(default=None, exclude=True, repr=False)
    """A model that reads the user's statements in the background, for the changes and facts in them."""


def open_memory(binding: Binding, user: str, session: str | None = None, timezone: str | None = None) -> Memory:
    """Return the handle for one user. A run's own `timezone` comes before the adapter's. May block."""
    return open_store(binding.store).memory(
        user=user,
        agent=binding.agent,
        project=binding.project,
        session=session,
        timezone=timezone or binding.timezone,
        llm=binding.llm if isinstance(binding, LearningBinding) else None,
    )


def checked_user(user: object, fix: str) -> str:
    """Return the user's id as text. No user is an error, never a shared default."""
    if isinstance(user, str) and user.strip():
        return user
    if isinstance(user, int | UUID) and not isinstance(user, bool):
        return str(user)
    found = "no user was given" if user is None else f"{user!r} is not a user id"
    raise InvalidInputError(f"WDMA keeps a memory per user, and {found}. {fix}")
