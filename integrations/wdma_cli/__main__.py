"""`python -m wdma_cli` is the same as `wdma`."""

from wdma_cli import main

main()
