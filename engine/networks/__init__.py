"""The networks' arithmetic, for a whole population of weights at once."""
