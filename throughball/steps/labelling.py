"""From events and annotations to `periods`, `alignment` and `labels`."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.features.video.picture import FPS
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.track_schemas import BASE_SCORES

if TYPE_CHECKING:
    import pandas as pd

_FAINTEST_KICK = 0.2  # sync weighs each kick by its confidence, so doubtful ones help too


def _annotations_and_events(video: Video) -> object:
    """Once a video is synced, only its own match's events matter to it."""
    season = video.season
    matches = video.read(PERIODS, ["match_id"])["match_id"] if season.has_events() and video.has(PERIODS) else []
    own = season.match_fingerprints.get(matches[0].as_py()) if len(matches) else None
    return video.annotation_hashes(), own or season.events_fingerprint


def label_sources(video: Video) -> object:
    return video.annotation_hashes(), video.season.settings.passes.restarts


def aligned(video: Video, detected: "pd.DataFrame") -> pa.Table:
    """Rows as in `alignment`, for any model's passes."""
    from throughball.features.labels.alignment import alignment_table

    stretches = video.read_frame(PERIODS)
    events = video.season.store.read_all(EVENTS, match_id=stretches.match_id[0]) if len(stretches) else EVENTS.empty()
    return alignment_table(video.key, events.to_pandas(), stretches, video.annotations(), detected)


@step(
    Video,
    PERIODS,
    version=1,
    inputs=(FRAMES, BASE_SCORES),
    other_inputs=(EVENTS, "annotations"),
    sources=lambda video: (_annotations_and_events(video), video.facts().model_dump(include={"match", "periods"})),
)
def periods(video: Video) -> pa.Table:
    from throughball.features.sync.evidence import Kicks
    from throughball.features.sync.periods import CLOCK_COLUMNS, periods_table
    from throughball.models.trajectory.base import kicks_in

    start, _, confidence = kicks_in(video.read(FRAMES), video.read(BASE_SCORES), _FAINTEST_KICK).T
    kicks, events = Kicks(start / FPS, confidence), video.season.store.read_all(EVENTS, CLOCK_COLUMNS)
    return periods_table(video.key, kicks, video.duration_s(), events, video.annotations(), video.facts())


@step(
    Video,
    ALIGNMENT,
    version=1,
    inputs=(FRAMES, BASE_PASSES, PERIODS),
    other_inputs=(EVENTS, "annotations"),
    sources=_annotations_and_events,
)
def alignment(video: Video) -> pa.Table:
    return aligned(video, video.read_frame(BASE_PASSES))


@step(Video, LABELS, version=1, inputs=(FRAMES, BASE_PASSES, PERIODS, ALIGNMENT), sources=label_sources)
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


STEPS = (periods, alignment, labels)
