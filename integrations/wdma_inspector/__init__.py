"""A web page for looking into a store. Start it with `wdma inspect`."""

from wdma_inspector.server import serve

__all__ = ["serve"]
