"""What downstream readers come for: `passes`, `shots` and `disagreements`."""

import pyarrow as pa

from throughball.features.geometry.frame_tables import camera_shots
from throughball.features.passes import detected_table
from throughball.steps.labelling import aligned, label_sources
from throughball.steps.part import Tables
from throughball.steps.step import step
from throughball.steps.tracking import CONTEXT_TABLES, kick_context
from throughball.steps.trained_models import load_model
from throughball.steps.video import Video
from throughball.tables.frame_schemas import EMBEDDINGS, FRAMES
from throughball.tables.label_schemas import ALIGNMENT, DISAGREEMENTS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES, PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, OBJECT_POSITIONS


def _pinned_passes(video: Video, version: str) -> pa.Table:
    from throughball.models.classifiers.examples import example

    classifier, frames = load_model(video.season, version), video.read(FRAMES)
    scores = classifier.scores(example(classifier.architecture, video.read))
    found = classifier.passes(scores, camera_shots(frames), video.season.settings.passes.min_confidence)
    return detected_table(frames, found, version)


@step(
    Video,
    PASSES,
    SHOTS,
    version=1,
    inputs=(*CONTEXT_TABLES, BASE_PASSES, PERIODS, ALIGNMENT),
    with_pinned_model=(EMBEDDINGS, OBJECT_POSITIONS),
    sources=lambda video: (label_sources(video), video.season.settings.passes.model, video.facts()),
)
def passes_and_shots(video: Video) -> Tables:
    from throughball.features.labels.corrections import Corrections
    from throughball.models.trajectory.base import base_shots_table

    settings, context, periods = video.season.settings.passes, kick_context(video), video.read_frame(PERIODS)

    def corrections(alignment: pa.Table) -> Corrections:
        return Corrections(video.key, context, periods, alignment.to_pandas(), video.annotations(), video.facts())

    passes = (_pinned_passes(video, settings.model) if settings.model else video.read(BASE_PASSES)).to_pandas()
    shots = base_shots_table(video.read(FRAMES), video.read(BASE_SCORES)).to_pandas()
    # `alignment` always holds the bundled model's passes, so that no model's labels depend on its own output.
    own_alignment = aligned(video, passes) if settings.model else video.read(ALIGNMENT)
    return {
        PASSES: corrections(own_alignment).passes(passes, restarts=settings.restarts),
        SHOTS: corrections(video.read(ALIGNMENT)).shots(shots),
    }


@step(
    Video,
    DISAGREEMENTS,
    version=1,
    inputs=(FRAMES, BALL_TRACK, BASE_SCORES, PERIODS, ALIGNMENT, PASSES),
    sources=Video.annotation_hashes,
)
def disagreements(video: Video) -> pa.Table:
    from throughball.features.labels.disagreements import disagreements_table

    stretches, aligned, found = (video.read_frame(table) for table in (PERIODS, ALIGNMENT, PASSES))
    track, scores = video.read(BALL_TRACK), video.read(BASE_SCORES)
    return disagreements_table(video.key, stretches, aligned, found, video.annotations(), track, scores)


STEPS = (passes_and_shots, disagreements)
