"""The failure that is expected, as opposed to a crash."""


class InputError(Exception):
    """Something a person gave cannot be used.

    The message is shown as it is, so it names the file or value, the cause and what to do.
    """
