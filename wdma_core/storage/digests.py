"""Stand-ins for values that must not be stored."""

import hashlib
import json
import secrets


def new_key() -> str:
    """Return a key for digests."""
    return secrets.token_hex(16)


def keyed_digest(key: str, *parts: object) -> str:
    """Digest JSON values so that only a holder of `key` can test a guess."""
    return hashlib.blake2b(json.dumps(parts).encode(), key=key.encode(), digest_size=16).hexdigest()
