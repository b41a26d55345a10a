"""Notice that a statement outdates, disputes or restates another, and mark both."""
