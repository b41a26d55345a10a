"""An MCP server for one user's memory. Start it with `wdma mcp`."""

from wdma_mcp.http import serve_http
from wdma_mcp.server import build_server

__all__ = ["build_server", "serve_http"]
