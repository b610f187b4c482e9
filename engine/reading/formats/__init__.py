"""The filled cells of each kind of file."""
