"""The `wdma` command."""

from wdma_cli.app import main

__all__ = ["main"]
