"""`throughball run`: choose what to bring up to date, and do it."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from throughball.assets.names import Workplace
from throughball.assets.scenarios import HELD_OUT
from throughball.assets.trained_models import load_model
from throughball.errors import UsageError
from throughball.models.weights_file import detector_file
from throughball.orchestration.cluster import ClusterEngine
from throughball.orchestration.engines import Engine, LocalEngine
from throughball.orchestration.instance import open_instance
from throughball.orchestration.launcher import Launcher
from throughball.orchestration.liveness import fail_killed_runs
from throughball.plumbing.progress import progress_display
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset
from throughball.tables.catalogue import BALL_TABLES, EXPERIMENT_TABLES, TABLES
from throughball.tables.model_schemas import METRICS, SEARCH
from throughball.tables.table import Table
from throughball.tables.video_schemas import EXPORTS


def run(
    root: Path,
    videos: Sequence[str] = (),
    only: Sequence[str] = (),
    scenario_names: Sequence[str] = (),
    preset: Preset = "default",
    *,
    retry: bool = False,
) -> int:
    season = SeasonFolder(root, preset)
    keys, wanted = _chosen_keys(season, videos), _chosen_tables(only, with_models=not videos or bool(scenario_names))
    _check_settings(season, scenario_names)
    with open_instance(season) as instance, progress_display() as progress:
        fail_killed_runs(season, instance, owns_instance=True)
        engine: Engine = LocalEngine(
            Workplace(season.root, preset, progress), instance, season.settings.inference.parallel_runs
        )
        engine = ClusterEngine(season, instance) if season.settings.cluster else engine
        launcher = Launcher(
            season,
            instance,
            engine,
            progress,
            partial(print, flush=True),
            lambda text: print(f"error: {text}", file=sys.stderr),
        )
        launcher.update(wanted, keys, scenario_names, retry=retry or bool(videos))
    return int(bool(launcher.errors))


def _check_settings(season: SeasonFolder, scenario_names: Sequence[str]) -> None:
    """A wrong setting stops the run before it starts; one that is merely unused gets a warning."""
    detector_file(season.settings)
    if season.settings.passes.model:
        load_model(season, season.settings.passes.model)
    declared = list(season.settings.scenarios or [HELD_OUT])
    if unknown := [name for name in scenario_names if name not in declared]:
        raise UsageError(f"--scenario {unknown[0]}: expected one of {', '.join(declared)}")
    for path in season.annotations[1]:
        print(f"warning: {path} is not used: expected <key>.csv for one of the videos", file=sys.stderr)
    for key in season.settings.videos.keys() - season.videos.keys():
        print(f"warning: the settings describe video {key!r}, but no video has that key", file=sys.stderr)


def _chosen_keys(season: SeasonFolder, wanted: Sequence[str]) -> list[str]:
    """A video is named by its key, by its path, or by its path under the videos folder."""
    by_path = {path: key for key, paths in season.videos.items() for path in paths}
    keys = []
    for name in wanted:
        key = (
            name
            if name in season.videos
            else by_path.get(Path(name).absolute()) or by_path.get(season.videos_folder / name)
        )
        if key is None:
            raise UsageError(f"--video {name}: no such video in {season.videos_folder}")
        keys.append(key)
    return list(dict.fromkeys(keys) or season.videos)


def _chosen_tables(only: Sequence[str], *, with_models: bool) -> list[Table]:
    tables = {table.name: table for table in TABLES} | {"report": METRICS, "exports": EXPORTS}
    names = [name.strip() for group in only for name in group.split(",")]
    if unknown := [name for name in names if name not in tables]:
        raise UsageError(f"--only {unknown[0]}: expected one of {', '.join(tables)}")
    left_out = (SEARCH,) if with_models else EXPERIMENT_TABLES + BALL_TABLES
    return [tables[name] for name in names] or [table for table in TABLES if table not in left_out]
