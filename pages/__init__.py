"""One short file per page. Pages show things and call use cases; they compute nothing."""
