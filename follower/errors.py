"""The one exception that users are meant to read."""


class FollowerError(ValueError):
    """Bad input or a missing requirement. The message is one line that names the cause."""
