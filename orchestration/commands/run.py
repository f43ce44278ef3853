"""`throughball run`: launch a Dagster run for each video that has something out of date."""

import sys
from pathlib import Path

from assets.catalogue import RECIPES
from assets.recipe import Recipe, Video, needed_for, stale_tables
from assets.season import Season
from assets.video_asset import Workplace, asset_key
from features.errors import InputError, UsageError
from features.progress import progress_display
from features.tables.schemas import PASSES, VIDEO_TABLES
from features.video.discover import key_of
from models.weights_file import detector_file
from orchestration.definitions import VIDEO_JOB, build_definitions
from orchestration.instance import open_instance

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run(root: Path, videos: list[str], only: list[str]) -> int:
    season = Season(root)
    keys, recipes = _chosen_keys(season, videos), _chosen_recipes(only)
    detector_file(season.settings)  # a wrong setting stops the run before it starts
    _retire_removed_videos(season)
    updated = failed = 0
    with open_instance(season) as instance, progress_display() as progress:
        job = build_definitions(Workplace(season.root, progress)).resolve_job_def(VIDEO_JOB)
        for number, key in enumerate(keys):
            if len(keys) > 1:
                progress("Videos", number, len(keys))
            if not (stale := stale_tables(Video(season, key), recipes)):
                continue
            try:
                selection = [asset_key(table) for table in stale]
                job.execute_in_process(_QUIET, instance, partition_key=key, asset_selection=selection)
            except InputError as error:
                print(f"error: {error}", file=sys.stderr)
                failed += 1
            else:
                made = ", ".join(table.name for table in stale)
                print(f"{key}: {f'{season.store.count(PASSES, key)} passes' if PASSES in stale else made}")
                updated += 1
    print(f"{updated} updated, {len(keys) - updated - failed} up to date, {failed} failed. Tables: {season.store.root}")
    return int(failed > 0)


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


def _chosen_recipes(only: list[str]) -> list[Recipe]:
    tables = {recipe.table.name: recipe.table for recipe in RECIPES}
    names = [name.strip() for group in only for name in group.split(",")]
    if unknown := [name for name in names if name not in tables]:
        raise UsageError(f"--only {unknown[0]}: expected one of {', '.join(tables)}")
    return needed_for((tables[name] for name in names or tables), RECIPES)


def _retire_removed_videos(season: Season) -> None:
    if season.videos:  # an empty folder is more likely an unmounted disk than an emptied season
        for table in VIDEO_TABLES:
            for key in season.store.keys(table) - season.videos.keys():
                season.store.retire([table], key)
