"""Which videos each scenario trains and tests on, and whether it can."""

from collections import defaultdict
from functools import lru_cache

import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.features.labels.held_out import held_out
from throughball.season_folder import SeasonFolder
from throughball.settings import Scenario
from throughball.steps.video import Video
from throughball.tables.label_schemas import LABELS, PERIODS

HELD_OUT = "held_out"


@lru_cache(maxsize=1)
def scenarios(season: SeasonFolder) -> dict[str, Scenario]:
    """The declared ones. Without any, whole matches are held out, once two have labels."""
    if season.settings.scenarios:
        return season.settings.scenarios
    matches: dict[str, list[Video]] = defaultdict(list)
    for video in (Video(season, key) for key in season.videos):
        if video.stored_fingerprint(LABELS) and video.stored_fingerprint(PERIODS) and not video.has_failed():
            # A video of no known match could be the other half of a test video, so it is left out.
            match = next(iter(video.read(PERIODS)["match_id"].to_pylist()), video.facts().match)
            if match is not None and _labelled_frames(video)[1]:
                matches[match].append(video)
    annotated = {match for match, videos in matches.items() if any(video.annotation_files() for video in videos)}
    split = held_out({match: [video.key for video in videos] for match, videos in matches.items()}, annotated)
    return {HELD_OUT: split} if split else {}


@lru_cache(maxsize=16)
def problem_with(season: SeasonFolder, name: str) -> str | None:
    if name not in scenarios(season):
        return "the settings don't declare it"
    scenario = scenarios(season)[name]
    for key in (*scenario.train, *scenario.test):
        if key not in season.videos:
            return f"no video has the key {key!r}"
        if Video(season, key).has_failed():
            return f"video {key!r} has failed"
        if not Video(season, key).stored_fingerprint(LABELS):
            return f"the labels of video {key!r} are not materialised yet"
    trained_on = {Video(season, key).content_hash(): key for key in scenario.train}
    for key in scenario.test:
        if twin := trained_on.get(Video(season, key).content_hash()):
            return f"video {key!r} is on both sides" + ("" if twin == key else f", as {twin!r} is the same file")
    known, passes = map(sum, zip(*(_labelled_frames(Video(season, key)) for key in scenario.train), strict=True))
    if not passes:
        return "its training videos have no labelled pass to learn from; add annotations or events"
    if passes == known:
        return "its training videos have no frame that is known not to be a pass; mark a stretch as reviewed"
    return None


def usable_scenario(season: SeasonFolder, name: str) -> Scenario:
    if problem := problem_with(season, name):
        raise InputError(f"scenario {name}: {problem}")
    return scenarios(season)[name]


def _labelled_frames(video: Video) -> tuple[int, int]:
    """How many frames are known, and how many of those are passes."""
    known = video.read(LABELS).filter(pc.field("mask"))
    return len(known), pc.sum(known["label"]).as_py() or 0
