"""How good a model is, how it compares, and what its errors say."""
