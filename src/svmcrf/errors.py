"""The error that is shown to a user as a message, with no traceback."""


class InputError(ValueError):
    """Bad data, settings or files. The message names the place, the cause and the remedy."""


def require(condition: object, message: str) -> None:
    """Raise an InputError unless `condition` holds."""
    if not condition:
        raise InputError(message)
