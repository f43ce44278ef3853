"""`throughball worker`: a Celery worker that takes the season's runs, one at a time."""

import os
import socket
from pathlib import Path
from typing import Any, cast

from throughball.errors import UsageError
from throughball.orchestration.instance import enter, open_instance
from throughball.season_folder import SeasonFolder
from throughball.settings import SETTINGS_FILE, Preset


def worker(root: Path, preset: Preset) -> int:
    season = SeasonFolder(root, preset)
    if season.settings.cluster is None:
        raise UsageError(
            f"{season.root / SETTINGS_FILE}: a worker needs the settings cluster.broker and cluster.database"
        )
    enter(season)
    from dagster_celery.tasks import create_execute_job_task

    with open_instance(season) as instance:
        launcher = cast(Any, instance.run_launcher)
    create_execute_job_task(launcher.celery)
    print(f"Taking the runs of {season.root}", flush=True)
    name = f"{os.getpid()}@{socket.gethostname()}"
    options = ["--queues", launcher.default_queue, "--concurrency", "1", "--hostname", name, "--loglevel", "warning"]
    launcher.celery.worker_main(["--quiet", "worker", *options, "--without-mingle", "--without-gossip"])
    return 0
