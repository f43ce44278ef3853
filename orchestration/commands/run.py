"""`throughball run`: launch a Dagster run for each video that has something out of date."""

import sys
from pathlib import Path
from typing import cast

import dagster as dg

from assets import event_files
from assets.catalogue import RECIPES
from assets.recipe import Video, needed_for, stale_tables
from assets.season import Season
from assets.video_asset import Workplace, asset_key
from features.errors import InputError, UsageError
from features.progress import progress_display
from features.tables.catalogue import TABLES, VIDEO_TABLES
from features.tables.label_schemas import EVENTS, PERIODS
from features.tables.schemas import PASSES
from features.tables.table import Table, note_of
from features.video.discover import key_of
from models.weights_file import detector_file
from orchestration.definitions import EVENTS_JOB, VIDEO_JOB, build_definitions
from orchestration.instance import open_instance

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run(root: Path, videos: list[str], only: list[str]) -> int:
    season = Season(root)
    keys, wanted = _chosen_keys(season, videos), _chosen_tables(only)
    recipes = needed_for(wanted, RECIPES)
    detector_file(season.settings)  # a wrong setting stops the run before it starts
    _warn_of_strays(season)
    _retire_removed_videos(season)
    updated, errors = 0, []
    with open_instance(season) as instance, progress_display() as progress:
        definitions = build_definitions(Workplace(season.root, progress))
        needs_events = EVENTS in wanted or any(EVENTS in recipe.upstream for recipe in recipes)
        bad_files = _read_events(definitions, instance) if needs_events and event_files.is_stale(season) else []
        for number, key in enumerate(keys):
            if len(keys) > 1:
                progress("Videos", number, len(keys))
            if not (stale := stale_tables(Video(season, key), recipes)):
                continue
            try:
                job, selection = definitions.resolve_job_def(VIDEO_JOB), [asset_key(table) for table in stale]
                job.execute_in_process(_QUIET, instance, partition_key=key, asset_selection=selection)
            except InputError as error:
                print(f"error: {error}", file=sys.stderr)
                errors.append(error)
            else:
                print(f"{key}: {_summary(Video(season, key), stale)}")
                updated += 1
    fresh = len(keys) - updated - len(errors)
    print(f"Videos: {updated} updated, {fresh} up to date, {len(errors)} failed. Tables: {season.store.root}")
    return int(bool(errors or bad_files))


def _read_events(definitions: dg.Definitions, instance: dg.DagsterInstance) -> list[str]:
    """Returns the problems with files."""
    result = definitions.resolve_job_def(EVENTS_JOB).execute_in_process(_QUIET, instance)
    problems = cast(list[str], result.get_asset_check_evaluations()[0].metadata["problems"].value)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return problems


def _summary(video: Video, made: list[Table]) -> str:
    if PASSES not in made:
        return ", ".join(table.name for table in made)
    periods = video.read(PERIODS)
    parts = [f"{video.season.store.count(PASSES, video.key)} passes"]
    parts += [
        "match {match_id}, period {period}, offset {offset_s:+.2f} s".format(**row) for row in periods.to_pylist()
    ]
    if note_of(periods) and video.season.store.keys(EVENTS):
        parts.append(f"not synced: {note_of(periods)}")
    return "; ".join(parts)


def _warn_of_strays(season: Season) -> None:
    for path in season.annotations[1]:
        print(f"warning: {path} is not used: expected <key>.csv for one of the videos", file=sys.stderr)
    for key in season.settings.videos.keys() - season.videos.keys():
        print(f"warning: the settings describe video {key!r}, but no video has that key", file=sys.stderr)


def _chosen_keys(season: Season, wanted: list[str]) -> list[str]:
    """A video is named by its key, by its path, or by its path under the videos folder."""
    by_path = {path: key for key, paths in season.videos.items() for path in paths} if wanted else {}
    keys = []
    for name in wanted:
        key = name if name in season.videos else by_path.get(Path(name).absolute()) or key_of(Path(name or "?"))
        if key not in season.videos:
            raise UsageError(f"--video {name}: no such video in {season.videos_folder}")
        keys.append(key)
    return list(dict.fromkeys(keys) or season.videos)


def _chosen_tables(only: list[str]) -> list[Table]:
    tables = {table.name: table for table in TABLES}
    names = [name.strip() for group in only for name in group.split(",")]
    if unknown := [name for name in names if name not in tables]:
        raise UsageError(f"--only {unknown[0]}: expected one of {', '.join(tables)}")
    return [tables[name] for name in names or tables]


def _retire_removed_videos(season: Season) -> None:
    if season.videos:  # an empty folder is more likely an unmounted disk than an emptied season
        for table in VIDEO_TABLES:
            for key in season.store.keys(table) - season.videos.keys():
                season.store.retire([table], key)
