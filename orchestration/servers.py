"""Handing this process over to Dagster's UI or to a Celery worker, on the season's own instance."""

import os
import signal
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn, cast

import dagster as dg

from throughball.errors import MachineError, UsageError
from throughball.orchestration.instance import (
    HISTORY_ERRORS,
    add_partitions,
    dagster_home,
    discard_if_damaged,
    open_instance,
    process_environment,
)
from throughball.plumbing.files import write_atomically
from throughball.season_folder import SeasonFolder
from throughball.settings import SETTINGS_FILE
from throughball.steps.season_run import Tell, prepare_tables

_WORKSPACE = b"""\
load_from:
  - python_module: {module_name: throughball.orchestration.definitions, attribute: defs, location_name: throughball}
"""


def serve_ui(season: SeasonFolder, host: str, port: int, tell: Tell) -> NoReturn:
    """Become Dagster's web server and daemon."""
    try:  # Dagster's daemon would go on without its web server
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise UsageError(f"can't listen on {host}, port {port} ({error}); name another with --port") from error
    prepare_tables(season)
    _enter(season, tell).dispose()
    write_atomically(Path("workspace.yaml"), _WORKSPACE)
    os.environ.update(THROUGHBALL_AUTOMATION="on", THROUGHBALL_RUNS=str(season.settings.inference.parallel_runs))
    tell("info", f"Dagster's UI will be at http://{host}:{port}")
    options = ["--workspace", "workspace.yaml", "--host", host, "--port", str(port), "--log-level", "warning"]
    # Dagster treats SIGTERM as it finds SIGINT treated, and a script's background jobs start with that ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options])


def serve_as_worker(season: SeasonFolder, tell: Tell) -> None:
    """Take the season's runs, one at a time."""
    if season.settings.cluster is None:
        raise UsageError(
            f"{season.root / SETTINGS_FILE}: a worker needs the settings cluster.broker and cluster.database"
        )
    with _enter(season, tell) as instance:
        launcher = cast(Any, instance.run_launcher)
    from dagster_celery.tasks import create_execute_job_task

    create_execute_job_task(launcher.celery)
    tell("info", f"Taking the runs of {season.root}")
    name = f"{os.getpid()}@{socket.gethostname()}"
    options = ["--queues", launcher.default_queue, "--concurrency", "1", "--hostname", name, "--loglevel", "warning"]
    launcher.celery.worker_main(["--quiet", "worker", *options, "--without-mingle", "--without-gossip"])


def _enter(season: SeasonFolder, tell: Tell) -> dg.DagsterInstance:
    """Give this process the season's environment, and open its instance."""
    os.environ.update(process_environment(season))
    try:
        instance = _tried_instance(season)
    except HISTORY_ERRORS as error:
        if not (notice := discard_if_damaged(season, error)):
            raise MachineError(f"Dagster can't open its run history: {getattr(error, 'orig', error)}") from error
        tell("warning", notice)
        instance = _tried_instance(season)
    os.chdir(dagster_home(season))  # Dagster imports from its working folder, and reads a .env there
    return instance


def _tried_instance(season: SeasonFolder) -> dg.DagsterInstance:
    """The instance, after a question to each of its databases."""
    instance = open_instance(season)
    instance.get_runs(limit=1)
    instance.all_instigator_state()
    add_partitions(season, instance, [])
    return instance
