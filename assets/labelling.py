"""From events and annotations to `periods`, `alignment` and `labels`."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.assets import checks
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_asset
from throughball.assets.video import Video
from throughball.features.video.picture import FPS
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.track_schemas import BASE_SCORES

if TYPE_CHECKING:
    import pandas as pd

_FAINTEST_KICK = 0.2  # sync weighs each kick by its confidence, so doubtful ones help too


def _sources(video: Video) -> object:
    matches = video.read(PERIODS, ["match_id"])["match_id"][:1].to_pylist() if video.stored_fingerprint(PERIODS) else []
    own = matches and video.season.match_fingerprints.get(matches[0])
    return video.annotation_hashes(), own or video.season.events_fingerprint


def label_inputs(video: Video) -> object:
    return video.annotation_hashes(), video.season.settings.passes.restarts


def aligned(video: Video, detected: "pd.DataFrame") -> pa.Table:
    from throughball.features.labels.alignment import alignment_table

    stretches = video.read_frame(PERIODS)
    events = video.season.store.read_all(EVENTS, match_id=stretches.match_id[0]) if len(stretches) else EVENTS.empty()
    return alignment_table(video.key, events.to_pandas(), stretches, video.annotations(), detected)


@table_asset(
    Recipe(
        Video,
        PERIODS,
        1,
        (FRAMES, BASE_SCORES, EVENTS),
        lambda video: (_sources(video), video.facts().model_dump(include={"match", "periods"})),
        depends_on_its_rows=True,
    ),
    "labels",
    checks=(checks.SYNCED,),
)
def periods(video: Video) -> pa.Table:
    from throughball.features.sync.evidence import Kicks
    from throughball.features.sync.periods import CLOCK_COLUMNS, periods_table
    from throughball.models.trajectory.base import kicks_in

    start, _, confidence = kicks_in(video.read(FRAMES), video.read(BASE_SCORES), _FAINTEST_KICK).T
    kicks, events = Kicks(start / FPS, confidence), video.season.store.read_all(EVENTS, CLOCK_COLUMNS)
    return periods_table(video.key, kicks, video.duration_s(), events, video.annotations(), video.facts())


@table_asset(
    Recipe(Video, ALIGNMENT, 1, (FRAMES, BASE_PASSES, EVENTS, PERIODS), _sources),
    "labels",
    checks=(checks.SHARE_MATCHED, checks.RESIDUALS),
)
def alignment(video: Video) -> pa.Table:
    return aligned(video, video.read_frame(BASE_PASSES))


@table_asset(
    Recipe(Video, LABELS, 1, (FRAMES, BASE_PASSES, PERIODS, ALIGNMENT), label_inputs),
    "labels",
    checks=(checks.PASS_SHARE,),
)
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
