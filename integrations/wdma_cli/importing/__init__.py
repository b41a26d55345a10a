"""Moving in: readers that stream what people already have, and the loop that stores it."""
