"""How a later claim relates to an earlier one. Each module holds one way in which a belief goes out of date."""
