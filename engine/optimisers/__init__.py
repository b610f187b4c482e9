"""Searches, which move a population, and refiners, which follow a gradient."""
