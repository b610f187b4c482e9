"""A model in daily use: its limits, its health, and what it advises."""
