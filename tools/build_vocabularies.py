"""Write the token vocabularies into the package: python -m tools.build_vocabularies

A file's first line is the pattern that splits text. Each further line is a token in base64, in order of rank.
"""

import gzip
from base64 import b64encode
from pathlib import Path

import tiktoken

from wdma_core.models import tokens

if __name__ == "__main__":
    for name in ("o200k_base", "cl100k_base"):
        encoding = tiktoken.get_encoding(name)
        ranks = encoding._mergeable_ranks
        assert sorted(ranks.values()) == list(range(len(ranks)))
        lines = [encoding._pat_str, *(b64encode(token).decode() for token in sorted(ranks, key=ranks.get))]
        Path(tokens.__file__).with_name(f"{name}.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
