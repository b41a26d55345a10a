"""Each operation from start to end. This is the only place that puts features in order."""
