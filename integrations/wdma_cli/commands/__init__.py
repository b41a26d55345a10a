"""The commands, grouped as `wdma --help` shows them."""
