"""How long work says where it is, and how long is left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from html import escape
from importlib import import_module

Progress = Callable[[str, float, float], None]
"""Called with a task's name, how much of it is done, and its total."""

LOG_EVERY_S = 15
_REDRAW_S = 0.25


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
    """Bars on a terminal or in a notebook; lines when standard error goes anywhere else."""
    from rich import console, progress

    screen = console.Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    if screen.is_jupyter:
        with _notebook_bars() as report_in_notebook:
            yield report_in_notebook
        return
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


@contextmanager
def _notebook_bars() -> Iterator[Progress]:
    """Plain HTML bars in the cell's output, which need no widget extension. They are cleared at the end."""
    display = import_module("IPython.display").display
    handle, tasks, drawn = display({"text/plain": ""}, raw=True, display_id=True), dict[str, float](), 0.0

    def report(task: str, done: float, total: float) -> None:
        nonlocal drawn
        tasks[task] = done / total if total else 1
        if time.monotonic() - drawn >= _REDRAW_S:
            shares, drawn = [(name, share) for name, share in tasks.items() if share < 1], time.monotonic()
            bars = (f'<progress value="{share:.3f}"></progress> {share:.0%} {escape(name)}' for name, share in shares)
            lines = (f"{name}: {share:.0%}" for name, share in shares)
            handle.update({"text/html": "<br>".join(bars), "text/plain": "\n".join(lines)}, raw=True)

    try:
        yield report
    finally:
        handle.update({"text/plain": ""}, raw=True)
