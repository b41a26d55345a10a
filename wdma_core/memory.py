"""One user's memory."""

from wdma_core.encoding import checks
from wdma_core.handle.auditing import Auditing
from wdma_core.handle.chat import Chat
from wdma_core.handle.correcting import Correcting
from wdma_core.handle.learning import Learning
from wdma_core.handle.privacy import Privacy
from wdma_core.handle.reading import Reading
from wdma_core.handle.retaining import Retaining
from wdma_core.handle.triggering import Triggering
from wdma_core.handle.writing import Writing


class Memory(Writing, Reading, Correcting, Privacy, Auditing, Learning, Retaining, Triggering):
    """One user's memory, as one agent sees it. Get it from `MemoryStore.memory`. It is safe across threads."""

    def chat(self, session: str) -> Chat:
        """Return the chat history of one session."""
        return Chat(self._access, checks.owner_name(session, "session"))
