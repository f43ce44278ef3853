"""Finding killed runs. Dagster's own launchers can't, and such a run would keep its slot for ever.

A run holds a lock in the season's folder while it lives. The system frees that lock however its process ends.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import dagster as dg
from filelock import FileLock, Timeout

from throughball.errors import MachineError
from throughball.season_folder import STATE_FOLDER, SeasonFolder

START_LIMIT_S = 180
_TAKING_S = 10  # a free worker is quicker, so the broker is seldom asked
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


def runs_in_queue(instance: dg.DagsterInstance) -> int:
    """How many runs wait at a cluster's broker for a worker."""
    launcher = cast(Any, instance.run_launcher)
    try:
        with launcher.celery.connection_for_read() as broker:
            return int(broker.default_channel.queue_declare(launcher.default_queue).message_count)
    except Exception as error:  # kombu and redis raise types of their own
        raise MachineError(f"Can't reach cluster.broker: {error}") from error


def _is_free(lock_file: Path) -> bool:
    with suppress(Timeout, FileNotFoundError):
        if time.time() - lock_file.stat().st_mtime > _LOCKING_S:
            with FileLock(lock_file, timeout=0):
                return True
    return False


def _never_started(season: SeasonFolder, instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    run, since = record.dagster_run, record.update_timestamp.timestamp()
    if season.settings.cluster and run.status == dg.DagsterRunStatus.STARTING:
        # It may wait for a worker for any time, so the limit counts from when the broker's queue was seen empty.
        if not (taken := _taken_file(season.root, run.run_id)).exists():
            if time.time() - since < _TAKING_S or runs_in_queue(instance):
                return False
            taken.parent.mkdir(parents=True, exist_ok=True)
            taken.touch()
        try:
            since = taken.stat().st_mtime
        except FileNotFoundError:  # it has just started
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
