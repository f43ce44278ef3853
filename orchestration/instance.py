"""A season's own Dagster instance, shared by `run` and `ui`."""

from pathlib import Path

import dagster as dg

from assets.names import BALL_PARTITIONS, SCENARIO_PARTITIONS, VIDEO_PARTITIONS
from features.files import write_atomically
from features.season import Season
from features.tables.catalogue import TABLES

_CONFIG = b"""\
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 1  # one video already uses every core
"""


def dagster_home(season: Season) -> Path:
    """The user may edit its dagster.yaml; it is written only when missing."""
    home = season.state / ("dagster" if season.preset == "default" else f"dagster-{season.preset}")
    if not (home / "dagster.yaml").exists():
        write_atomically(home / "dagster.yaml", _CONFIG)
    return home


def open_instance(season: Season) -> dg.DagsterInstance:
    """With a partition for each video and declared scenario, and every table readable."""
    keys = list(season.videos)
    for table in TABLES:
        season.store.prepare(table)
    instance = dg.DagsterInstance.from_config(str(dagster_home(season)))
    instance.add_dynamic_partitions(str(VIDEO_PARTITIONS.name), keys)
    instance.add_dynamic_partitions(str(SCENARIO_PARTITIONS.name), list(season.settings.scenarios))
    instance.add_dynamic_partitions(str(BALL_PARTITIONS.name), list(season.ball_videos))
    return instance
