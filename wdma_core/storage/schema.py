"""The ledger's tables. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_ByteOrdered = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

settings = sa.Table(
    "wdma_settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

owners = sa.Table(
    "wdma_owners",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("upkeep_due", sa.Double, index=True),
)

# Every word that a user wrote is in this table and no other; `contents.py` says why.
contents = sa.Table(
    "wdma_contents",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("blank", sa.Boolean, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Column("terms", sa.LargeBinary, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

memories = sa.Table(
    "wdma_memories",
    metadata,
    sa.Column("owner", sa.BigInteger, primary_key=True),
    sa.Column("seq", sa.BigInteger, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text),
    sa.Column("content", sa.BigInteger, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("first_at", sa.Double, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("traits", sa.Integer, nullable=False),
    sa.Column("parent", sa.Text),
    sa.Column("form", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("origin", sa.Text),
    sa.Column("speaker", sa.Text),
    sa.Column("agent", sa.Text),
    sa.Column("project", sa.Text),
    sa.Column("session", sa.Text),
    sa.Column("state", sa.LargeBinary, nullable=False),
    sa.Index("wdma_memories_by_id", "owner", "id", unique=True),
    sa.Index("wdma_memories_by_fingerprint", "owner", "fingerprint", unique=True),
    sa.Index("wdma_memories_by_revision", "owner", "revision"),
    sa.Index("wdma_memories_by_time", "owner", "at", "seq", "traits"),
)

documents = sa.Table(
    "wdma_documents",
    metadata,
    sa.Column("owner", sa.BigInteger, primary_key=True),
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("key", _ByteOrdered, primary_key=True),
    sa.Column("content", sa.BigInteger, nullable=False),
    sa.Column("due", sa.Double),
    sa.Index("wdma_documents_by_due", "owner", "collection", "due"),
    sa.Index("wdma_documents_by_key", "collection", "key"),
    sqlite_with_rowid=False,
)

# What is erased with a memory: documents, and (under the empty collection name) other memories.
lineage = sa.Table(
    "wdma_lineage",
    metadata,
    sa.Column("owner", sa.BigInteger, primary_key=True),
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Index("wdma_lineage_by_target", "owner", "collection", "key"),
    sqlite_with_rowid=False,
)

# Transcript messages that were taken in. A row outlives its memory, as its tombstone.
messages = sa.Table(
    "wdma_messages",
    metadata,
    sa.Column("owner", sa.BigInteger, primary_key=True),
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("memory", sa.Text),
    sqlite_with_rowid=False,
)

traces = sa.Table(
    "wdma_traces",
    metadata,
    sa.Column("owner", sa.BigInteger, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
)
