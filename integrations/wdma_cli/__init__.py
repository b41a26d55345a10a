"""The `wdma` command."""
