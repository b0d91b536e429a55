"""The one exception that callers need to catch."""


class InputError(ValueError):
    """A file, option or array that cannot be used. The message names it and gives the cause."""


class NotMediaError(InputError):
    """A file in no format that the reader knows, as opposed to a damaged one."""
