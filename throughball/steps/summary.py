"""A video's row in `videos`: what tells "no passes" from "failed", and from "can't be read"."""

import pyarrow as pa

from throughball.features.passes import counted
from throughball.features.quality import Quality
from throughball.steps.step import step
from throughball.steps.video import Video, printable
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import PERIODS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.pitch_schemas import CAMERAS
from throughball.tables.table import note_of
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import VIDEOS


@step(
    Video, VIDEOS, version=1, inputs=(FRAMES, BALL_TRACK, CAMERAS, PERIODS, PASSES, SHOTS), sources=Video.relative_path
)
def videos(video: Video) -> pa.Table:
    from throughball.features.pitch.pitch_tables import placed_share

    frames, periods = video.read(FRAMES), video.read(PERIODS)
    last, quality = frames[-1:].to_pylist()[0], Quality.of(frames, video.read(BALL_TRACK))
    return VIDEOS.build(
        video=video.key,
        path=printable(video.relative_path().as_posix()),
        content_hash=video.content_hash(),
        status="done",
        duration_s=last["until_s"],
        player_offset_s=last["player_offset_s"],
        width_px=last["width_px"],
        height_px=last["height_px"],
        match_id=periods["match_id"][0].as_py() if len(periods) else video.facts().match,
        sync_note=note_of(periods) or None,
        passes=len(counted(video.read(PASSES))),
        shots=len(counted(video.read(SHOTS))),
        **quality._asdict(),
        placed_share=placed_share(frames, video.read(CAMERAS)),
        provider_gap_m=_provider_gap_m(video),
        quality=quality.name,
    )


def _provider_gap_m(video: Video) -> float | None:
    """`passes` is made again whenever its match's events change, so its fingerprint covers them."""
    from throughball.features.pitch.pitch_tables import pitch_of
    from throughball.features.pitch.provider_check import provider_gap_m

    if not len(periods := video.read(PERIODS)):
        return None
    events = video.season.store.read_all(EVENTS, match_id=periods["match_id"][0].as_py())
    return provider_gap_m(video.read(PASSES), events, pitch_of(video.read(CAMERAS)))


def outcome(video: Video) -> str:
    """A line for the user on what was found in a video whose passes and shots are made."""
    passes, periods = video.read(PASSES), video.read(PERIODS)
    left_out = len(passes) - len(counted(passes))
    unplaced = counted(passes)["start_x_m"].null_count
    parts = [
        f"{len(passes) - left_out} passes, {len(counted(video.read(SHOTS)))} shots",
        Quality.of(video.read(FRAMES), video.read(BALL_TRACK)).warning,
        f"{unplaced} of the passes with no place on the pitch" if unplaced else "",
        f"{left_out} more in replays or out of play" if left_out else "",
        *("match {match_id}, period {period}, offset {offset_s:+.2f} s".format(**row) for row in periods.to_pylist()),
        f"not synced: {note_of(periods)}" if note_of(periods) and video.season.has_events() else "",
    ]
    return "; ".join(filter(None, parts))
