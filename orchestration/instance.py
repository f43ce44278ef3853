"""A season's own Dagster instance, shared by `run`, `ui` and the workers. Its dagster.yaml follows the settings."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dagster as dg
import yaml

from throughball.assets.names import PREFIX, partition_keys
from throughball.errors import UsageError
from throughball.plumbing.files import write_atomically
from throughball.season_folder import SeasonFolder
from throughball.tables.catalogue import TABLES

_BROKER, _DATABASE = "THROUGHBALL_BROKER", "THROUGHBALL_DATABASE"


def dagster_home(season: SeasonFolder) -> Path:
    home = season.state / ("dagster" if season.preset == "default" else f"dagster-{season.preset}")
    text = "# Written by Throughball from the season's settings.\n" + yaml.safe_dump(_config(season, home))
    if not (file := home / "dagster.yaml").exists() or file.read_text() != text:
        write_atomically(file, text.encode())
    return home


def open_instance(season: SeasonFolder) -> dg.DagsterInstance:
    with season.lock("/dagster"):
        home = dagster_home(season)
        if not (home / "ready").exists():  # Dagster can't finish databases whose making was killed
            for folder in ("history", "schedules"):
                shutil.rmtree(home / folder, ignore_errors=True)
        instance = dg.DagsterInstance.from_config(str(home))
        (home / "ready").touch()
    return instance


def prepare(season: SeasonFolder, instance: dg.DagsterInstance) -> None:
    """A partition for each video and declared scenario, and every table readable."""
    for table in TABLES:
        season.store.prepare(table)
    season.store.remove_old_drafts()
    for partitions, keys in partition_keys(season).items():
        with season.lock("/dagster"):
            instance.add_dynamic_partitions(str(partitions.name), keys)


def enter(season: SeasonFolder) -> None:
    """Set this process up to start Dagster's or Celery's own on the season."""
    open_instance(season).dispose()
    home = dagster_home(season)
    os.environ.update(DAGSTER_HOME=str(home), THROUGHBALL_SEASON=str(season.root), THROUGHBALL_PRESET=season.preset)
    os.chdir(home)  # Dagster imports from its working folder, and reads a .env there


def _config(season: SeasonFolder, home: Path) -> dict[str, Any]:
    cluster = season.settings.cluster
    config: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "concurrency": {
            "runs": {"max_concurrent_runs": cluster.workers if cluster else season.settings.inference.parallel_runs}
        },
        # Steps write to the event log. Capturing their output too would start four processes for each run.
        "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
        "retention": {"sensor": {"purge_after_days": {"skipped": 1}}},
    }
    if cluster is None:
        events = {"module": "throughball.orchestration.event_log", "class": "PooledEventLog"}
        return config | {"event_log_storage": events | {"config": {"base_dir": str(home / "history")}}}
    if not (find_spec("dagster_celery") and find_spec("dagster_postgres")):
        raise UsageError("The cluster settings need `pip install 'throughball[cluster]'`")
    # URLs hold passwords, so they reach Dagster through the environment and are never written down again.
    os.environ[_BROKER] = os.path.expandvars(cluster.broker)
    os.environ[_DATABASE] = "postgresql+psycopg2://" + os.path.expandvars(cluster.database).partition("://")[2]
    celery = {
        "task_acks_late": True,  # so that a worker reserves no run besides its own
        "broker_transport_options": {"visibility_timeout": 7 * 86400, "max_retries": 3},
    }
    launcher = {"broker": {"env": _BROKER}, "backend": {"env": _BROKER}, "config_source": celery}
    return config | {
        "storage": {"postgres": {"postgres_url": {"env": _DATABASE}}},
        "run_launcher": {
            "module": "dagster_celery.launcher",
            "class": "CeleryRunLauncher",
            "config": launcher | {"default_queue": f"{PREFIX}-{season.preset}"},
        },
    }
