"""The `auto` method: candidate models are backtested, and the best are blended."""
