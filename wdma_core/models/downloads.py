"""Fetch a built-in model's files, once."""

from collections.abc import Sequence
from pathlib import Path

from wdma_core.errors import ModelError


def fetched(repository: str, revision: str, name: str, *, needed: Sequence[str], variable: str) -> Path:
    """Return a file from the Hugging Face cache. `variable` can name a folder with the `needed` files instead."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub's errors have no common base across its versions
        raise ModelError(
            f"The embedding model could not be downloaded ({type(error).__name__}). Check the connection to "
            f"huggingface.co, or copy {' and '.join(needed)} from https://huggingface.co/{repository} "
            f"into a folder and set {variable} to it."
        ) from error
