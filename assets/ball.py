"""Ball recognition under occlusion: `ball_patches`, the comparison, and `ball_positions`."""

from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.assets.ball_parts import BallSet, BallVideo
from throughball.assets.feature_settings import embedding_settings
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_assets
from throughball.errors import InputError, ThroughballError
from throughball.plumbing.progress import Progress
from throughball.season_folder import SeasonFolder
from throughball.tables.ball_schemas import BALL_PATCHES, BALL_POSITIONS, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.store import Store, fingerprint
from throughball.tables.table import Table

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


def _patch_inputs(part: BallSet) -> object:
    season, review = part.season, part.season.ball_review_file
    return list(_sources(season)), review.exists() and season.hash_of(review), season.settings.ball.train


def _patches(part: BallSet, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    from throughball.features.ball.data_set import ball_patches_table, read_reviewed_labels

    season, cache = part.season, Store(part.season.state / "parsed")
    if not (sources := _sources(season)):
        raise InputError(f"{season.ball_folder}: holds no video, sheet of boxes, YOLO data set or folder of patches")
    for stamp, source in sources.items():
        if cache.fingerprint(BALL_PATCHES, stamp) is None:
            cache.write(BALL_PATCHES, stamp, source.patches(progress), stamp)
    for stamp in cache.keys(BALL_PATCHES) - set(sources):
        cache.path(BALL_PATCHES, stamp).unlink(missing_ok=True)
    parts, reviewed = (
        [cache.read(BALL_PATCHES, stamp) for stamp in sources],
        read_reviewed_labels(season.ball_review_file),
    )
    return {BALL_PATCHES: ball_patches_table(parts, reviewed, season.settings.ball.train)}


def _patch_facts(rows: pa.Table) -> dict[str, Any]:
    groups = rows.filter(~pc.field("synthetic")).group_by(["split", "label"]).aggregate([([], "count_all")])
    return {f"{row['split']}: {row['label'] or 'unlabelled'}": row["count_all"] for row in groups.to_pylist()}


def _network_inputs(season: SeasonFolder) -> object:
    return season.settings.ball.network_steps, embedding_settings(season)


def _compare(part: BallSet, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    from throughball.models.ball.comparison import comparison_tables

    return comparison_tables(part.read(BALL_PATCHES), part.season.settings, part.season.models_folder, progress)


def _headline(rows: pa.Table) -> dict[str, Any]:
    whole = rows.filter(pc.field("subset") == "all").to_pylist()
    return {f"{row['recogniser']} balanced accuracy": round(row["balanced_accuracy"], 3) for row in whole}


def _position_inputs(video: BallVideo) -> object:
    season, settings = video.season, video.season.settings.ball
    if (patches := BallSet(season).stored_fingerprint(BALL_PATCHES)) is None:
        raise ThroughballError(f"{video.key}: materialise ball_patches before ball_positions")
    return patches, season.hash_of(video.file()), settings.radii_px, settings.recogniser, _network_inputs(season)


def _positions(video: BallVideo, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    from throughball.models.ball.positions import ball_positions_table
    from throughball.models.ball.recognisers import Recogniser

    season, settings = video.season, video.season.settings
    patches = BallSet(season).read(BALL_PATCHES)
    recogniser = Recogniser.fit(settings.ball.recogniser, patches, 0, settings, season.models_folder, progress)
    return {BALL_POSITIONS: ball_positions_table(video.file(), video.key, recogniser, settings.ball.radii_px, progress)}


ball_patches = table_assets(
    "ball_patches",
    "ball",
    (Recipe(BallSet, BALL_PATCHES, 1, inputs=_patch_inputs),),
    _patches,
    {BALL_PATCHES: _patch_facts},
)
comparison = table_assets(
    "descriptor_comparison",
    "ball",
    tuple(
        Recipe(
            BallSet,
            table,
            1,
            (BALL_PATCHES,),
            lambda part: (part.season.settings.ball.draws, _network_inputs(part.season)),
        )
        for table in (DESCRIPTOR_COMPARISON, PATCH_VERDICTS)
    ),
    _compare,
    {DESCRIPTOR_COMPARISON: _headline},
    pool="train",
)
ball_positions = table_assets(
    "ball_positions",
    "ball",
    (Recipe(BallVideo, BALL_POSITIONS, 1, (BALL_PATCHES,), _position_inputs),),
    _positions,
    {BALL_POSITIONS: lambda rows: {"share_with_ball": round(1 - rows["x_px"].null_count / len(rows), 3)}},
    pool="decode",
)
