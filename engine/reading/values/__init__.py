"""Which cells are numbers, states or missing."""
