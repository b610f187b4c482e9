"""Worker processes, and a run's seeds spread over them."""
