"""A folder for each page: `page.py` and its parts. Pages call use cases and compute nothing."""
