"""What downstream readers come for: `passes`, `shots` and `disagreements`."""

import pyarrow as pa

from throughball.features.geometry.frame_tables import camera_shots
from throughball.features.passes import detected_table
from throughball.steps.labelling import annotations_and_events, findings
from throughball.steps.part import Tables
from throughball.steps.step import step
from throughball.steps.tracking import CONTEXT_TABLES, kick_context
from throughball.steps.trained_models import load_model
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.label_schemas import ALIGNMENT, DISAGREEMENTS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES, BASE_SHOTS, PASSES, PINNED_PASSES, SHOTS
from throughball.tables.pitch_schemas import ATTACK_DIRECTIONS, CAMERAS
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, KITS, OBJECT_POSITIONS


def _pinned_settings(video: Video) -> object:
    settings = video.season.settings.passes
    return settings.model and (settings.model, settings.min_confidence)


@step(
    Video,
    PINNED_PASSES,
    version=1,
    inputs=(FRAMES,),
    with_pinned_model=(EMBEDDINGS, OBJECT_POSITIONS, DETECTIONS, KITS, BALL_TRACK),
    sources=_pinned_settings,
)
def pinned_passes(video: Video) -> pa.Table:
    settings = video.season.settings.passes
    if not settings.model:
        return PINNED_PASSES.empty()
    from throughball.models.classifiers.examples import example

    classifier, frames = load_model(video.season, settings.model), video.read(FRAMES)
    scores = classifier.scores(example(classifier.architecture, video.read))
    found = classifier.passes(scores, camera_shots(frames), settings.min_confidence)
    return detected_table(frames, found, settings.model)


@step(
    Video,
    PASSES,
    SHOTS,
    version=2,
    inputs=(*CONTEXT_TABLES, BASE_PASSES, BASE_SHOTS, PERIODS, CAMERAS, ATTACK_DIRECTIONS),
    with_pinned_model=(PINNED_PASSES,),
    other_inputs=(EVENTS, "annotations"),
    sources=lambda video: (annotations_and_events(video), video.season.settings.passes.restarts, video.facts()),
)
def passes_and_shots(video: Video) -> Tables:
    from throughball.features.labels.alignment import align
    from throughball.features.labels.corrections import passes_table, result_rows, shots_table
    from throughball.features.pitch.kick_places import with_places

    settings = video.season.settings.passes
    found = findings(video, PINNED_PASSES if settings.model else BASE_PASSES)
    kicks = align(found, video.annotations())
    rows = result_rows(found, kicks, kick_context(video), video.facts(), restarts=settings.restarts)
    rows = with_places(rows, video.read(CAMERAS), video.read(BALL_TRACK), video.read(ATTACK_DIRECTIONS))
    return {PASSES: passes_table(rows), SHOTS: shots_table(rows)}


@step(
    Video,
    DISAGREEMENTS,
    version=2,
    inputs=(FRAMES, BALL_TRACK, BASE_SCORES, PERIODS, ALIGNMENT, PASSES),
    sources=Video.annotation_hashes,
)
def disagreements(video: Video) -> pa.Table:
    from throughball.features.labels.disagreements import disagreements_table

    stretches, aligned, found = (video.read_frame(table) for table in (PERIODS, ALIGNMENT, PASSES))
    track, scores = video.read(BALL_TRACK), video.read(BASE_SCORES)
    return disagreements_table(video.key, stretches, aligned, found, video.annotations(), track, scores)


STEPS = (pinned_passes, passes_and_shots, disagreements)
