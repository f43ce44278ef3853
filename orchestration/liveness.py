"""Finding killed runs. Dagster's own launchers can't, and such a run would keep its slot for ever.

A run holds a lock in the season's folder while it lives. The system frees that lock however its process ends.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from throughball.season_folder import SeasonFolder

START_LIMIT_S = 180
_UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


@contextmanager
def heartbeat(season: SeasonFolder, run_id: str) -> Iterator[None]:
    with FileLock(_lock_file(season, run_id), preserve_lock_file=True):
        try:
            yield
        finally:
            _lock_file(season, run_id).unlink(missing_ok=True)


def fail_killed_runs(season: SeasonFolder, instance: dg.DagsterInstance, *, owns_instance: bool) -> list[dg.DagsterRun]:
    """In the season's own instance, a run that never got as far as its lock counts too, after a while."""
    killed = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        file, is_dead = _lock_file(season, record.dagster_run.run_id), False
        if not file.exists():
            is_dead = (
                owns_instance
                and time.time() - record.update_timestamp.timestamp() > START_LIMIT_S
                and not _has_ended_steps(instance, record)
            )
        else:
            with suppress(Timeout, FileNotFoundError):
                if time.time() - file.stat().st_mtime > 1:  # a new file may not be locked yet
                    with FileLock(file, timeout=0):
                        is_dead = True
        if is_dead and (run := instance.get_run_by_id(record.dagster_run.run_id)) and not run.is_finished:
            instance.report_run_failed(run, "Its process was killed, or never started.")
            instance.event_log_storage.free_concurrency_slots_for_run(run.run_id)
            file.unlink(missing_ok=True)
            killed.append(run)
    return killed


def _has_ended_steps(instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    """A run lets go of its lock a moment before it reports its end."""
    ends = (step.end_time for step in instance.get_run_step_stats(record.dagster_run.run_id))
    return any(end and time.time() - end < START_LIMIT_S for end in ends)


def _lock_file(season: SeasonFolder, run_id: str) -> Path:
    return season.state / "runs" / run_id
