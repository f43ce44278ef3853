"""A season's own Dagster instance, shared by `run`, `ui` and the workers. Its dagster.yaml follows the settings."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

import dagster as dg
import sqlalchemy.exc
import yaml

from throughball.assets.names import PREFIX, SCENARIO_PARTITIONS, VIDEO_PARTITIONS
from throughball.errors import UsageError
from throughball.plumbing.files import write_atomically
from throughball.season_folder import SeasonFolder

HISTORY_ERRORS = (sqlite3.Error, sqlalchemy.exc.DBAPIError)
"""What Dagster lets through when its own databases fail."""
_BROKER, _DATABASE = "THROUGHBALL_BROKER", "THROUGHBALL_DATABASE"
_DATABASE_FOLDERS = ("history", "schedules")
# Two entries from Dagster's reference for dagster.yaml. By default it would make a database for each run,
# and start four processes to capture what the run prints.
_ONE_EVENT_LOG = {"module": "dagster._core.storage.event_log", "class": "ConsolidatedSqliteEventLogStorage"}
_NO_COMPUTE_LOGS = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
_BUSY_TIMEOUT_S = 60
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


def dagster_home(season: SeasonFolder) -> Path:
    return season.state / ("dagster" if season.preset == "default" else f"dagster-{season.preset}")


def open_instance(season: SeasonFolder) -> dg.DagsterInstance:
    """Use it within `cluster_environment`, where the season has a cluster."""
    home = dagster_home(season)
    text = "# Written by Throughball from the season's settings.\n" + yaml.safe_dump(_config(season, home))
    with season.lock("/dagster"):
        if not (file := home / "dagster.yaml").exists() or file.read_text() != text:
            write_atomically(file, text.encode())
        if not (home / "ready").exists():  # Dagster can't finish databases whose making was killed
            for folder in _DATABASE_FOLDERS:
                shutil.rmtree(home / folder, ignore_errors=True)
        instance = dg.DagsterInstance.from_config(str(home))
        (home / "ready").touch()
    return instance


def pool_connections(instance: dg.DagsterInstance) -> sqlalchemy.Engine:
    """Hand the SQLite event log its connections from a pool, which halves a run's overhead.

    It asks some 600 questions in a video's run, and by itself connects and compiles its SQL anew for each. These three
    methods are the interface that every SQL event log offers; were they renamed, runs would only be slower.
    """
    log: Any = instance.event_log_storage
    url = sqlalchemy.URL.create("sqlite", database=log.get_db_path())
    pool = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_TIMEOUT_S})
    # With a write-ahead log, a power cut may then lose the last events, but can't damage the file.
    sqlalchemy.event.listen(pool, "connect", lambda connection, _: connection.execute("pragma synchronous=normal"))
    log.index_connection, log.run_connection = pool.begin, lambda run_id=None: pool.begin()
    log.has_table = cache(log.has_table)
    return pool


def discard_if_damaged(season: SeasonFolder, error: BaseException) -> str | None:
    """If `error` shows the run history to be damaged, have a new one begun and say so. No table depends on it."""
    cause = getattr(error, "orig", error)
    is_damaged = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    if not (is_damaged or (isinstance(cause, sqlite3.Error) and "no such table" in str(cause))):
        return None
    with season.lock("/dagster"):
        (dagster_home(season) / "ready").unlink(missing_ok=True)
    return f"{dagster_home(season)}: Dagster's run history was damaged ({cause}), so a new one has been begun"


def add_partitions(season: SeasonFolder, instance: dg.DagsterInstance, scenarios: list[str]) -> None:
    """A partition for each video, for each scenario that the settings declare, and for these."""
    wanted = {VIDEO_PARTITIONS: list(season.videos), SCENARIO_PARTITIONS: [*season.settings.scenarios, *scenarios]}
    with season.lock("/dagster"):
        for partitions, keys in wanted.items():
            instance.add_dynamic_partitions(str(partitions.name), list(dict.fromkeys(keys)))


def process_environment(season: SeasonFolder) -> dict[str, str]:
    """The variables with which Dagster's or Celery's own processes work on the season."""
    own = {"DAGSTER_HOME": dagster_home(season), "THROUGHBALL_SEASON": season.root, "THROUGHBALL_PRESET": season.preset}
    return {name: str(value) for name, value in own.items()} | _cluster_urls(season)


@contextmanager
def cluster_environment(season: SeasonFolder) -> Iterator[None]:
    """URLs hold passwords, so they reach Dagster through the environment, and only for the length of the block."""
    urls = _cluster_urls(season)
    before = {name: os.environ[name] for name in urls if name in os.environ}
    os.environ.update(urls)
    try:
        yield
    finally:
        for name in urls:
            del os.environ[name]
        os.environ.update(before)


def with_variables(url: str) -> str:
    """A URL with each `$NAME` filled in from the environment. In its user name and password, the value is quoted."""
    credentials_end = url.rfind("@") if "://" in url else -1

    def value(match: re.Match[str]) -> str:
        if (name := match[1] or match[2]) not in os.environ:
            raise UsageError(f"The cluster's settings name the environment variable {name}, which is not set")
        return quote(os.environ[name], safe="") if match.start() < credentials_end else os.environ[name]

    return _VARIABLE.sub(value, url)


def _cluster_urls(season: SeasonFolder) -> dict[str, str]:
    if not (cluster := season.settings.cluster):
        return {}
    database = with_variables(cluster.database).partition("://")[2]
    return {_BROKER: with_variables(cluster.broker), _DATABASE: f"postgresql+psycopg2://{database}"}


def _config(season: SeasonFolder, home: Path) -> dict[str, Any]:
    cluster = season.settings.cluster
    config: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "concurrency": {
            "runs": {"max_concurrent_runs": cluster.workers if cluster else season.settings.inference.parallel_runs}
        },
        "compute_logs": _NO_COMPUTE_LOGS,
        "retention": {"sensor": {"purge_after_days": {"skipped": 1}}},
    }
    if cluster is None:
        return config | {"event_log_storage": _ONE_EVENT_LOG | {"config": {"base_dir": str(home / "history")}}}
    if not (find_spec("dagster_celery") and find_spec("dagster_postgres")):
        raise UsageError("The cluster settings need `pip install 'throughball[cluster]'`")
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
