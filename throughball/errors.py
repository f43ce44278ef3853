"""Errors whose message is written for the user."""


class ThroughballError(Exception):
    """The root of every error that is shown without a traceback."""


class InputError(ThroughballError):
    """One of the user's files can't be used. The message names it; the exit status is 1."""


class UsageError(ThroughballError):
    """The command or its settings are wrong. The exit status is 2."""


def is_machine_fault(error: BaseException) -> bool:
    """A full disk, a lost connection or too little memory: nothing is wrong with the input, and it may pass."""
    return isinstance(error, OSError | MemoryError) or type(error).__module__.startswith(("botocore", "aiohttp"))
