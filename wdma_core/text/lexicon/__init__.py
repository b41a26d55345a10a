"""What English words can be and mean: a table built from WordNet, and lists of what WordNet lacks."""
