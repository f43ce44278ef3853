"""Finding killed runs. Dagster's own launchers can't, and such a run would keep its slot for ever.

A run holds a lock in the season's folder while it lives. The system frees that lock however its process ends.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from throughball.season_folder import STATE_FOLDER, SeasonFolder

START_LIMIT_S = 180
_LOCKING_S = 1  # a new file may not be locked yet
_UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


@contextmanager
def heartbeat(root: Path | str, run_id: str) -> Iterator[None]:
    """Hold the run's lock in the season at `root`."""
    with FileLock(file := _lock_file(Path(root), run_id), preserve_lock_file=True):
        _taken_file(Path(root), run_id).unlink(missing_ok=True)
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


def note_taken(root: Path, run_id: str) -> None:
    """A worker has taken the run from the queue, so it should hold its lock soon."""
    (file := _taken_file(root, run_id)).parent.mkdir(parents=True, exist_ok=True)
    file.touch()


def fail_killed_runs(season: SeasonFolder, instance: dg.DagsterInstance, *, owns_instance: bool) -> list[dg.DagsterRun]:
    """Mark the dead runs failed. In the season's own instance, one that never got as far as its lock counts too."""
    killed = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run_id = record.dagster_run.run_id
        file = _lock_file(season.root, run_id)
        is_dead = _is_free(file) if file.exists() else owns_instance and _never_started(season, instance, record)
        if is_dead and (run := instance.get_run_by_id(run_id)) and not run.is_finished:
            instance.report_run_failed(run, "Its process was killed, or never started.")
            instance.event_log_storage.free_concurrency_slots_for_run(run_id)
            for own in (file, _taken_file(season.root, run_id)):
                own.unlink(missing_ok=True)
            killed.append(run)
    return killed


def _is_free(lock_file: Path) -> bool:
    with suppress(Timeout, FileNotFoundError):
        if time.time() - lock_file.stat().st_mtime > _LOCKING_S:
            with FileLock(lock_file, timeout=0):
                return True
    return False


def _never_started(season: SeasonFolder, instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    run, since = record.dagster_run, record.update_timestamp.timestamp()
    if season.settings.cluster and run.status == dg.DagsterRunStatus.STARTING:
        try:
            since = _taken_file(season.root, run.run_id).stat().st_mtime
        except FileNotFoundError:  # it waits for a worker, however long that takes
            return False
    if time.time() - since < START_LIMIT_S:
        return False
    # A run lets go of its lock a moment before it reports its end.
    ends = (step.end_time for step in instance.get_run_step_stats(run.run_id))
    return not any(end and time.time() - end < START_LIMIT_S for end in ends)


def _lock_file(root: Path, run_id: str) -> Path:
    return root / STATE_FOLDER / "runs" / run_id


def _taken_file(root: Path, run_id: str) -> Path:
    return _lock_file(root, run_id).with_suffix(".taken")
