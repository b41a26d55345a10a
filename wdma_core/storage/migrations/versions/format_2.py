"""Let records hold their question, their voice and what of them is muted.

No table changes. Reading the old rows as conversations needs the embedder, so this only notes that it is owed.
"""

from alembic import op

from wdma_core.storage import settings
from wdma_core.storage.migrations import UNREAD_CHATS

revision = "2"
down_revision = "1"


def upgrade() -> None:
    """Have the next open read the stored chats."""
    settings.put(op.get_bind(), UNREAD_CHATS, "format 1")
