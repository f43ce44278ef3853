"""Ball recognition under occlusion: `ball_patches`, the comparison, and `ball_positions`."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.errors import InputError, OutOfDateError
from throughball.season_folder import SeasonFolder
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.feature_settings import embedding_settings
from throughball.steps.part import Tables
from throughball.steps.step import step
from throughball.tables.ball_schemas import BALL_PATCHES, BALL_POSITIONS, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.store import Store, fingerprint

if TYPE_CHECKING:
    from throughball.features.ball.sources import Source

_CANDIDATES_VERSION = 1


def _sources(season: SeasonFolder) -> dict[str, "Source"]:
    """By the fingerprint of what their patches are made from."""
    from throughball.features.ball.sources import find_sources

    radii_px = season.settings.ball.radii_px
    return {
        fingerprint(
            _CANDIDATES_VERSION, radii_px, s.name, [(p.parent.name, p.name, season.hash_of(p)) for p in s.files]
        ): s
        for s in find_sources(season.ball_folder, radii_px)
    }


def _patch_sources(part: BallSet) -> object:
    season, review = part.season, part.season.ball_review_file
    return list(_sources(season)), review.exists() and season.hash_of(review), season.settings.ball.train


@step(BallSet, BALL_PATCHES, version=1, other_inputs=("ball",), sources=_patch_sources)
def ball_patches(part: BallSet) -> pa.Table:
    from throughball.features.ball.data_set import ball_patches_table, read_reviewed_labels

    season, cache = part.season, Store(part.season.state / "parsed")
    if not (sources := _sources(season)):
        raise InputError(f"{season.ball_folder}: holds no video, sheet of boxes, YOLO data set or folder of patches")
    for stamp, source in sources.items():
        if cache.fingerprint(BALL_PATCHES, stamp) is None:
            cache.write(BALL_PATCHES, stamp, source.patches(part.progress), stamp)
    for stamp in cache.keys(BALL_PATCHES) - set(sources):
        cache.path(BALL_PATCHES, stamp).unlink(missing_ok=True)
    parts, reviewed = (
        [cache.read(BALL_PATCHES, stamp) for stamp in sources],
        read_reviewed_labels(season.ball_review_file),
    )
    return ball_patches_table(parts, reviewed, season.settings.ball.train)


def _network_sources(season: SeasonFolder) -> object:
    return season.settings.ball.network_steps, embedding_settings(season)


@step(
    BallSet,
    DESCRIPTOR_COMPARISON,
    PATCH_VERDICTS,
    version=1,
    inputs=(BALL_PATCHES,),
    sources=lambda part: (part.season.settings.ball.draws, _network_sources(part.season)),
)
def descriptor_comparison(part: BallSet) -> Tables:
    from throughball.models.ball.comparison import comparison_tables

    return comparison_tables(part.read(BALL_PATCHES), part.season.settings, part.season.models_folder, part.progress)


def _position_sources(video: BallVideo) -> object:
    season, settings = video.season, video.season.settings.ball
    if (patches := BallSet(season).stored_fingerprint(BALL_PATCHES)) is None:
        raise OutOfDateError(f"{video.key}: materialise ball_patches before ball_positions")
    return patches, season.hash_of(video.file()), settings.radii_px, settings.recogniser, _network_sources(season)


@step(BallVideo, BALL_POSITIONS, version=1, other_inputs=(BALL_PATCHES, "ball"), sources=_position_sources)
def ball_positions(video: BallVideo) -> pa.Table:
    from throughball.models.ball.positions import ball_positions_table
    from throughball.models.ball.recognisers import Recogniser

    season, settings = video.season, video.season.settings
    patches = BallSet(season).read(BALL_PATCHES)
    recogniser = Recogniser.fit(settings.ball.recogniser, patches, 0, settings, season.models_folder, video.progress)
    return ball_positions_table(video.file(), video.key, recogniser, settings.ball.radii_px, video.progress)


STEPS = (ball_patches, descriptor_comparison, ball_positions)
