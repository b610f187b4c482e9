"""The engine's results as the tables and sentences that people read."""
