"""From events and annotations to `periods`, `alignment` and `labels`."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.features.passes import as_shots
from throughball.features.video.picture import FPS
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES, BASE_SHOTS
from throughball.tables.table import Table
from throughball.tables.track_schemas import BASE_SCORES

if TYPE_CHECKING:
    from throughball.features.labels.kicks import Findings

_FAINTEST_KICK = 0.2  # sync weighs each kick by its confidence, so doubtful ones help too


def annotations_and_events(video: Video) -> object:
    """Once a video is synced, only its own match's events matter to it."""
    season = video.season
    matches = video.read(PERIODS, ["match_id"])["match_id"] if season.has_events() and video.has(PERIODS) else []
    own = season.match_fingerprints.get(matches[0].as_py()) if len(matches) else None
    return video.annotation_hashes(), own or season.events_fingerprint


def label_sources(video: Video) -> object:
    return video.annotation_hashes(), video.season.settings.passes.restarts


def findings(video: Video, passes: Table) -> "Findings":
    """The video's proposals and events, with the passes of this table."""
    from throughball.features.labels.kicks import Findings

    return Findings.read(video.key, video.read, video.season.store, passes)


@step(Video, BASE_SHOTS, version=2, inputs=(FRAMES, BASE_SCORES))
def base_shots(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_shots_table

    return as_shots(base_shots_table(video.read(FRAMES), video.read(BASE_SCORES)))


@step(
    Video,
    PERIODS,
    version=2,
    inputs=(FRAMES, BASE_SCORES),
    other_inputs=(EVENTS, "annotations"),
    sources=lambda video: (annotations_and_events(video), video.facts().model_dump(include={"match", "periods"})),
)
def periods(video: Video) -> pa.Table:
    from throughball.features.sync.evidence import Kicks
    from throughball.features.sync.periods import CLOCK_COLUMNS, periods_table
    from throughball.models.trajectory.base import kicks_in

    start, _, confidence = kicks_in(video.read(FRAMES), video.read(BASE_SCORES), _FAINTEST_KICK).T
    kicks, events = Kicks(start / FPS, confidence), video.season.store.read_all(EVENTS, CLOCK_COLUMNS)
    annotations = video.annotations()
    rows = periods_table(video.key, kicks, video.duration_s(), events, annotations, video.facts())
    # The review is the last resort, as an offset that moved with each decision would change rows that none named.
    if not len(rows) and annotations.decisions:
        with_review = annotations.with_decisions_as_marks()
        rows = periods_table(video.key, kicks, video.duration_s(), events, with_review, video.facts())
    return rows


@step(
    Video,
    ALIGNMENT,
    version=2,
    inputs=(FRAMES, BASE_PASSES, BASE_SHOTS, PERIODS),
    other_inputs=(EVENTS, "annotations"),
    sources=annotations_and_events,
)
def alignment(video: Video) -> pa.Table:
    from throughball.features.labels.alignment import align, alignment_table

    # Always the bundled model's passes, so that no model's labels depend on its own output.
    found = findings(video, BASE_PASSES)
    return alignment_table(found, align(found, video.annotations()))


@step(Video, LABELS, version=2, inputs=(FRAMES, BASE_PASSES, PERIODS, ALIGNMENT), sources=label_sources)
def labels(video: Video) -> pa.Table:
    from throughball.features.labels.pass_vector import labels_table

    return labels_table(
        video.read(FRAMES),
        video.read_frame(PERIODS),
        video.read_frame(ALIGNMENT),
        video.annotations(),
        video.read_frame(BASE_PASSES),
        restarts=video.season.settings.passes.restarts,
    )


STEPS = (base_shots, periods, alignment, labels)
