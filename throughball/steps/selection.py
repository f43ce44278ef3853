"""What a run has been asked to bring up to date."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from throughball.errors import UsageError
from throughball.season_folder import SeasonFolder
from throughball.steps.catalogue import TABLES, needed_for, tables_of
from throughball.steps.experiment import Experiment
from throughball.steps.pages import PAGES, REPORT, PageStep
from throughball.steps.plan import USUAL_TABLES
from throughball.steps.scenarios import HELD_OUT
from throughball.steps.video import Video
from throughball.tables.table import Table
from throughball.tables.video_schemas import EXPORTS

_OTHER_NAMES = {"exports": EXPORTS.name}


@dataclass(frozen=True)
class Selection:
    tables: frozenset[Table]
    """Those that were asked for, and all that they are made from."""
    pages: tuple[PageStep, ...]
    videos: tuple[str, ...]
    scenarios: tuple[str, ...] = ()
    """If empty, all of them."""
    retry: bool = False
    """Whether a video that has failed as it is now is tried again, and every stored page is read for damage."""


def select(
    season: SeasonFolder,
    videos: Sequence[str] = (),
    only: Sequence[str] = (),
    scenarios: Sequence[str] = (),
    *,
    retry: bool = False,
) -> Selection:
    """From the user's words to a selection. With none, it is the whole season."""
    declared = list(season.settings.scenarios or [HELD_OUT])
    scenarios = [unicodedata.normalize("NFC", name) for name in scenarios]
    if unknown := [name for name in scenarios if name not in declared]:
        raise UsageError(f"there is no scenario {unknown[0]!r}; expected one of {', '.join(declared)}")
    names = [_OTHER_NAMES.get(name.strip(), name.strip()) for group in only for name in group.split(",")]
    if unknown := [name for name in names if name not in TABLES | PAGES]:
        raise UsageError(f"there is no table {unknown[0]!r}; expected one of {', '.join([*TABLES, *PAGES])}")
    if names:
        pages = [PAGES[name] for name in names if name in PAGES]
        wanted = {TABLES[name] for name in names if name in TABLES}.union(*(page.inputs for page in pages))
        pages += [REPORT] if wanted.intersection(tables_of(Experiment)) else []
    elif videos and not scenarios:
        wanted, pages = set(tables_of(Video)), [REPORT]
    else:
        wanted, pages = set(USUAL_TABLES), list(PAGES.values())
    keys = dict.fromkeys(_key_of(season, name) for name in videos) or season.videos
    return Selection(
        frozenset(needed_for(wanted, season)), tuple(pages), tuple(keys), tuple(scenarios), retry or bool(videos)
    )


def _key_of(season: SeasonFolder, name: str) -> str:
    """A video is named by its key, by its path, or by its path under the videos folder."""
    if (key := unicodedata.normalize("NFC", name)) in season.videos:
        return key
    for key, paths in season.videos.items():
        if Path(name).absolute() in paths or season.videos_folder / name in paths:
            return key
    raise UsageError(f"{name}: no such video in {season.videos_folder}")
