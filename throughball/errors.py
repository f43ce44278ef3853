"""Errors whose message is written for the user."""

from collections.abc import Sequence


class ThroughballError(Exception):
    """The root of every error that is shown without a traceback."""


class InputError(ThroughballError):
    """One of the user's files can't be used. The message names it; the exit status is 1."""


class UnreadableError(InputError):
    """A file is missing or forbidden. That says nothing of its content, so what was made from it stays."""


class UsageError(ThroughballError):
    """The command or its settings are wrong. The exit status is 2."""


class OutOfDateError(ThroughballError):
    """A table that a step reads is missing, damaged or out of date, and must be made first."""


class MachineError(ThroughballError):
    """A full disk, a lost connection or too little memory stopped the work. Nothing is wrong with the input."""


class PartlyFailedError(InputError):
    """Some input failed, and all the rest was done. `errors` has a message for each, and `result` the rest."""

    def __init__(self, errors: Sequence[str], result: object = None) -> None:
        super().__init__(errors)
        self.errors, self.result = list(errors), result

    def __str__(self) -> str:
        return "\n".join(self.errors)


def is_machine_fault(error: BaseException) -> bool:
    """Whether an error is the machine's and not the input's, so that another try may succeed."""
    from_network_library = type(error).__module__.startswith(("botocore", "aiohttp"))
    return isinstance(error, OSError | MemoryError | MachineError) or from_network_library


def machine_error(error: BaseException) -> MachineError:
    """The same fault as an error of ours. A `MemoryError` has no message of its own."""
    return MachineError(str(error) or type(error).__name__)
