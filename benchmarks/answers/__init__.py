"""Does a model answer better with WDMA, and for how many tokens?"""
