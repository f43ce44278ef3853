"""`throughball status`: what is done, out of date or failed, and why. It makes and launches nothing."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from throughball.assets import event_files
from throughball.assets.ball_parts import BallSet, BallVideo
from throughball.assets.report import ball_report, report
from throughball.assets.scenarios import problem_with, scenarios
from throughball.assets.video import Video
from throughball.errors import InputError
from throughball.orchestration.plan import experiments, work_for
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset
from throughball.tables.catalogue import VIDEO_TABLES
from throughball.tables.video_schemas import VIDEOS


@dataclass(frozen=True)
class Entry:
    name: str
    state: str
    why: str = ""
    tables: tuple[str, ...] = ()
    """Those that are out of date."""


def status(root: Path, preset: Preset, *, as_json: bool) -> int:
    season = SeasonFolder(root, preset)
    videos = [_video_entry(Video(season, key)) for key in season.videos]
    why_gone = "its rows leave the tables at the next run" if videos else "the videos folder is empty, so its rows stay"
    videos += [Entry(key, "removed", why_gone) for key in sorted(season.store.keys(VIDEOS) - set(season.videos))]
    others = _other_entries(season, videos_are_done=all(entry.state != "out_of_date" for entry in videos))
    if as_json:
        print(json.dumps({"videos": [*map(asdict, videos)], "season": [*map(asdict, others)]}, indent=1))
    else:
        width = min(max((len(entry.name) for entry in videos + others), default=0), 50)
        for entry in videos + others:
            print(f"{entry.name:<{width}}  {entry.state.replace('_', ' '):<11}  {entry.why}".rstrip())
        counts = Counter(entry.state.replace("_", " ") for entry in videos)
        print("Videos: " + (", ".join(f"{count} {state}" for state, count in counts.items()) or "none"))
    return int(any(entry.state == "failed" for entry in videos + others))


def _video_entry(video: Video) -> Entry:
    if failure := video.standing_failure():
        return Entry(video.key, "failed", failure)
    if video.has_failed() or not any(map(video.stored_fingerprint, VIDEO_TABLES)):
        why = (
            "it failed, and its files or the settings have changed since" if video.has_failed() else "not processed yet"
        )
        return Entry(video.key, "out_of_date", why, tuple(table.name for table in VIDEO_TABLES))
    row = video.read(VIDEOS).to_pylist()[0] if video.stored_fingerprint(VIDEOS) else {}
    if not (works := work_for([video])):
        quality = "" if row["quality"] == "ok" else f"; {row['quality'].replace('_', ' ')}, so passes are missing"
        return Entry(video.key, "done", f"{row['passes']} passes, {row['shots']} shots{quality}")
    return Entry(video.key, "out_of_date", _why(video, row.get("content_hash"), works[0].assets[0]), works[0].assets)


def _why(video: Video, last_hash: str | None, first: str) -> str:
    try:
        if last_hash not in (None, video.content_hash()):
            return "the video has changed"
    except InputError as error:
        return str(error)
    if not video.stored_fingerprint(next(table for table in VIDEO_TABLES if table.name == first)):
        return f"`{first}` is missing: a run is under way or was stopped, or it was deleted"
    if first in ("periods", "alignment"):
        return "its annotations, its events or its sync settings have changed"
    return f"a setting, a model or the code behind `{first}` has changed"


def _other_entries(season: SeasonFolder, *, videos_are_done: bool) -> list[Entry]:
    def entry(name: str, is_stale: object, problem: str | None = None) -> Entry:
        return Entry(name, "failed", problem) if problem else Entry(name, "out_of_date" if is_stale else "done")

    entries = []
    if (is_stale := event_files.is_stale(season)) or season.has_events() or event_files.problems(season):
        entries.append(entry("(events)", is_stale, None if is_stale else "; ".join(event_files.problems(season))))
    for name in scenarios(season):
        stale = not videos_are_done or work_for(
            experiment for experiment in experiments(season) if experiment.scenario == name
        )
        entries.append(entry(f"(scenario {name})", stale, problem_with(season, name) if videos_are_done else None))
    if season.videos:
        entries.append(entry("(report)", not videos_are_done or report.is_stale(season)))
    if season.has_ball_files():
        parts = [BallSet(season), *(BallVideo(season, key) for key in season.ball_videos)]
        entries.append(entry("(ball)", work_for(parts) or ball_report.is_stale(season)))
    return entries
