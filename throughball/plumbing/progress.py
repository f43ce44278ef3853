"""How long work says where it is, and how long is left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Progress = Callable[[str, float, float], None]
"""Called with a task's name, how much of it is done, and its total."""

LOG_EVERY_S = 15


def silent(task: str, done: float, total: float) -> None:
    """The progress callback of a caller that shows none."""


def progress_lines(write: Callable[[str], object], every_s: float = LOG_EVERY_S) -> Progress:
    """Progress as an occasional line of text, for logs."""
    begun: dict[str, tuple[float, float]] = {}
    written = time.monotonic()

    def report(task: str, done: float, total: float) -> None:
        nonlocal written
        now = time.monotonic()
        since, first = begun.setdefault(task, (now, done))
        if done >= total:
            del begun[task]
        elif now - written >= every_s and done > first:
            left = timedelta(seconds=round((now - since) * (total - done) / (done - first)))
            write(f"{task}: {done / total:.0%}, {left} left")
            written = now

    return report


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Bars on a terminal; lines when standard error goes anywhere else."""
    from rich import console, progress

    screen = console.Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    if not screen.is_terminal:
        yield progress_lines(screen.print)
        return
    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn(), "left"
    with progress.Progress(*columns, console=screen, transient=True, speed_estimate_period=120) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(task: str, done: float, total: float) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total, completed=int(done))
            bars.update(tasks[task], completed=done, total=total)
            if done >= total:
                bars.remove_task(tasks.pop(task))

        yield report
