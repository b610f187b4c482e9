"""Worker processes that can be killed one at a time, and a fair pool of them."""
