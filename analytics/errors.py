"""The one error that users are meant to read."""


class InputError(Exception):
    """Input that cannot be used. The message names the cause and, where there is one, the fix."""
