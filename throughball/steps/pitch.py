"""From the markings that were seen to each frame's view of the pitch, and the goal that each team attacks."""

import pyarrow as pa

from throughball.settings import PitchSettings
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import PERIODS
from throughball.tables.pitch_schemas import ATTACK_DIRECTIONS, CAMERAS, PITCH_MARKINGS
from throughball.tables.track_schemas import KITS

_INPUTS = (FRAMES, PITCH_MARKINGS, DETECTIONS)


def _pitch_size(video: Video) -> PitchSettings:
    return video.facts().pitch or video.season.settings.pitch


def _sources(video: Video) -> object:
    landmarks = video.landmarks_file()
    return _pitch_size(video), landmarks and video.season.hash_of(landmarks)


@step(Video, CAMERAS, version=1, inputs=_INPUTS, sources=_sources, other_inputs=("annotations",))
def cameras(video: Video) -> pa.Table:
    from throughball.features.pitch.markings import Pitch
    from throughball.features.pitch.pitch_tables import cameras_table

    size = _pitch_size(video)
    pitch = Pitch(size.length_m, size.width_m)
    frames, markings, detections = map(video.read, _INPUTS)
    return cameras_table(frames, markings, detections, pitch, video.landmarks_file())


@step(
    Video,
    ATTACK_DIRECTIONS,
    version=1,
    inputs=(FRAMES, DETECTIONS, KITS, CAMERAS, PERIODS),
    sources=lambda video: video.facts().in_play_s,
)
def attack_directions(video: Video) -> pa.Table:
    from throughball.features.geometry.kit_table import stored_kits
    from throughball.features.pitch.attack_direction import attack_directions_table

    frames, period_starts_s = video.read(FRAMES), video.read_frame(PERIODS).groupby("period").start_s.min()
    # Ends may change at the start of each period but the first, whether sync found it or the settings give it.
    starts_s = [*period_starts_s.sort_values()[1:], *(start_s for start_s, _ in video.facts().in_play_s[1:])]
    kits = stored_kits(video.read(KITS))
    return attack_directions_table(frames, video.read(CAMERAS), video.read(DETECTIONS), kits, starts_s)


STEPS = (cameras, attack_directions)
