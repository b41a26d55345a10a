"""Create the ledger."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    """Create the tables of format 1."""
    row_id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table("wdma_settings", *_required(sa.Text, "name", "value"), sa.PrimaryKeyConstraint("name"))
    op.create_table(
        "wdma_owners",
        sa.Column("id", row_id, primary_key=True),
        *_required(sa.Text, "digest", "state"),
        sa.Column("upkeep_due", sa.Double, index=True),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "wdma_contents",
        sa.Column("id", row_id, primary_key=True),
        *_required(sa.Boolean, "blank"),
        *_required(sa.LargeBinary, "body", "terms", "vector"),
    )
    op.create_table(
        "wdma_memories",
        *_required(sa.BigInteger, "owner", "seq", "content", "revision"),
        *_required(sa.Double, "first_at", "at"),
        *_required(sa.Integer, "traits"),
        *_required(sa.Text, "id", "form", "source"),
        *(
            sa.Column(name, sa.Text)
            for name in ("fingerprint", "parent", "origin", "speaker", "agent", "project", "session")
        ),
        *_required(sa.LargeBinary, "state"),
        sa.PrimaryKeyConstraint("owner", "seq"),
    )
    op.create_index("wdma_memories_by_id", "wdma_memories", ["owner", "id"], unique=True)
    op.create_index("wdma_memories_by_fingerprint", "wdma_memories", ["owner", "fingerprint"], unique=True)
    op.create_index("wdma_memories_by_revision", "wdma_memories", ["owner", "revision"])
    op.create_index("wdma_memories_by_time", "wdma_memories", ["owner", "at", "seq", "traits"])
    op.create_table(
        "wdma_documents",
        *_required(sa.BigInteger, "owner"),
        *_required(sa.Text, "collection"),
        *_required(sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), "key"),
        *_required(sa.BigInteger, "content"),
        sa.Column("due", sa.Double),
        sa.PrimaryKeyConstraint("owner", "collection", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index("wdma_documents_by_due", "wdma_documents", ["owner", "collection", "due"])
    op.create_index("wdma_documents_by_key", "wdma_documents", ["collection", "key"])
    op.create_table(
        "wdma_lineage",
        *_required(sa.BigInteger, "owner"),
        *_required(sa.Text, "source", "collection", "key"),
        sa.PrimaryKeyConstraint("owner", "source", "collection", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index("wdma_lineage_by_target", "wdma_lineage", ["owner", "collection", "key"])
    op.create_table(
        "wdma_messages",
        *_required(sa.BigInteger, "owner"),
        *_required(sa.Text, "digest"),
        sa.Column("memory", sa.Text),
        sa.PrimaryKeyConstraint("owner", "digest"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wdma_traces",
        *_required(sa.BigInteger, "owner", "number"),
        *_required(sa.Text, "hash", "body"),
        sa.PrimaryKeyConstraint("owner", "number"),
    )
