"""What downstream readers come for: `passes`, `shots`, `disagreements`, and `videos` to say what they cover."""

from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.assets import checks
from throughball.assets.labelling import aligned, label_inputs
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_asset
from throughball.assets.tracking import pass_facts
from throughball.assets.trained_models import load_model
from throughball.assets.video import Video
from throughball.features.geometry.frame_tables import camera_shots
from throughball.features.passes import detected_table
from throughball.features.quality import done_video_row
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.label_schemas import ALIGNMENT, DISAGREEMENTS, LABELS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES, PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, OBJECT_POSITIONS
from throughball.tables.video_schemas import EXPORTS, VIDEOS

if TYPE_CHECKING:
    from throughball.features.labels.corrections import Corrections

_CONTEXT = (FRAMES, DETECTIONS, BALL_TRACK, BASE_SCORES)


def _kinds(rows: pa.Table) -> dict[str, Any]:
    return {group["values"]: group["counts"] for group in pc.value_counts(rows["kind"]).to_pylist()}


def _pass_inputs(video: Video) -> object:
    return label_inputs(video), video.season.settings.passes.model, video.facts()


def _corrections(video: Video, alignment: pa.Table) -> "Corrections":
    from throughball.features.labels.corrections import Corrections
    from throughball.models.trajectory.context import KickContext

    context, periods = KickContext(*map(video.read, _CONTEXT)), video.read_frame(PERIODS)
    return Corrections(video.key, context, periods, alignment.to_pandas(), video.annotations(), video.facts())


def _pinned_passes(video: Video, version: str) -> pa.Table:
    from throughball.models.classifiers.examples import example

    classifier, frames = load_model(video.season, version), video.read(FRAMES)
    scores = classifier.scores(example(classifier.architecture, video.read))
    found = classifier.passes(scores, camera_shots(frames), video.season.settings.passes.min_confidence)
    return detected_table(frames, found, version)


@table_asset(
    Recipe(
        Video,
        PASSES,
        1,
        (*_CONTEXT, BASE_PASSES, PERIODS, ALIGNMENT),
        _pass_inputs,
        with_pinned_model=(EMBEDDINGS, OBJECT_POSITIONS),
    ),
    "results",
    pass_facts,
)
def passes(video: Video) -> pa.Table:
    settings = video.season.settings.passes
    detected = (_pinned_passes(video, settings.model) if settings.model else video.read(BASE_PASSES)).to_pandas()
    # `alignment` always holds the bundled model's passes, so that no model's labels depend on its own output.
    alignment = aligned(video, detected) if settings.model else video.read(ALIGNMENT)
    return _corrections(video, alignment).passes(detected, restarts=settings.restarts)


@table_asset(
    Recipe(Video, SHOTS, 1, (*_CONTEXT, PERIODS, ALIGNMENT), lambda video: (video.annotation_hashes(), video.facts())),
    "results",
    pass_facts,
)
def shots(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_shots_table

    detected = base_shots_table(video.read(FRAMES), video.read(BASE_SCORES))
    return _corrections(video, video.read(ALIGNMENT)).shots(detected.to_pandas())


@table_asset(
    Recipe(
        Video, DISAGREEMENTS, 1, (FRAMES, BALL_TRACK, BASE_SCORES, PERIODS, ALIGNMENT, PASSES), Video.annotation_hashes
    ),
    "results",
    _kinds,
)
def disagreements(video: Video) -> pa.Table:
    from throughball.features.labels.disagreements import disagreements_table

    stretches, aligned, found = (video.read_frame(table) for table in (PERIODS, ALIGNMENT, PASSES))
    track, scores = video.read(BALL_TRACK), video.read(BASE_SCORES)
    return disagreements_table(video.key, stretches, aligned, found, video.annotations(), track, scores)


@table_asset(
    # It waits for the graph's every leaf, so that `done` means all of it.
    Recipe(
        Video,
        VIDEOS,
        1,
        (FRAMES, EMBEDDINGS, OBJECT_POSITIONS, BALL_TRACK, PERIODS, LABELS, PASSES, SHOTS, DISAGREEMENTS, EXPORTS),
        Video.relative_path,
    ),
    "results",
    lambda rows: rows.select(["status", "quality", "passes", "shots", "match_id"]).to_pylist()[0],
    (checks.READABLE,),
)
def videos(video: Video) -> pa.Table:
    tables = video.read(FRAMES), video.read(BALL_TRACK), video.read(PASSES), video.read(SHOTS), video.read(PERIODS)
    return done_video_row(video.relative_path(), video.content_hash(), *tables, video.facts().match)
