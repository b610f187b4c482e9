"""The one error that users are shown."""


class InputError(Exception):
    """Something the user can put right. The message is plain text naming cause and remedy."""
