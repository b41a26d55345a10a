"""One user's memory."""

from wdma_core.api.auditing import Auditing
from wdma_core.api.chat import Chat
from wdma_core.api.correcting import Correcting
from wdma_core.api.learning import Learning
from wdma_core.api.privacy import Privacy
from wdma_core.api.reading import Reading
from wdma_core.api.retaining import Retaining
from wdma_core.api.triggering import Triggering
from wdma_core.api.writing import Writing
from wdma_core.kernel import checks


class Memory(Writing, Reading, Correcting, Privacy, Auditing, Learning, Retaining, Triggering):
    """One user's memory, as one agent sees it. Get it from `MemoryStore.memory`. It is safe across threads."""

    def chat(self, session: str) -> Chat:
        """Return the chat history of one session."""
        return Chat(self._access, checks.owner_name(session, "session"))
