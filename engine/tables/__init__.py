"""A table of tags, and a study applied to it."""
