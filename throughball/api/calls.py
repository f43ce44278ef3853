"""What the calls of the API share: how they show progress, and that they raise only our own errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from throughball.errors import ThroughballError, is_machine_fault, machine_error
from throughball.plumbing.progress import Progress, progress_display, silent

StrPath = str | os.PathLike[str]
ProgressOption = bool | Progress


@contextmanager
def api_call(progress: ProgressOption = False) -> Iterator[Progress]:
    try:
        with progress_display() if progress is True else nullcontext(progress or silent) as shown:
            yield shown
    except Exception as error:
        if is_machine_fault(error) and not isinstance(error, ThroughballError):
            raise machine_error(error) from error
        raise
