"""D0-D5: training records, made from stored experiences when they are asked for."""
