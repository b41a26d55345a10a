"""Names that load on first use, since each needs other optional packages."""

from collections.abc import Mapping
from importlib import import_module

from wdma_core import MissingExtraError


def load_export(package: str, name: str, homes: Mapping[str, str], extras: Mapping[str, str]) -> object:
    """Import `name` from its module in `homes`. `extras` tells which extra brings each top-level dependency."""
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{package}.{homes[name]}"), name)
    except ModuleNotFoundError as error:
        extra = extras.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        raise MissingExtraError.for_feature(f"{package}.{name}", extra) from error
