"""`markings`: what the pitch network sees in every third frame. The camera's motion covers the frames between."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.models.weights_file import PITCH
from throughball.season_folder import SeasonFolder
from throughball.settings import Settings
from throughball.steps.analyses import FrameAnalysis
from throughball.tables.pitch_schemas import PITCH_MARKINGS

if TYPE_CHECKING:
    from throughball.features.video.frames import Arrays
    from throughball.features.video.one_decode import Analyser, Frame

_FRAMES_A_KEYFRAME = 3


def _load(settings: Settings) -> "Analyser":
    from throughball.features.pitch.sightings import Sightings
    from throughball.models.pitch.model import PitchModel

    read = PitchModel.load(PITCH).reader(settings.inference)

    def look(frame: "Frame") -> "Arrays":
        is_keyframe = frame.number % _FRAMES_A_KEYFRAME == 0
        return (read(frame.pyramid.half) if is_keyframe else Sightings.empty(0))._asdict()

    return look


def _rows(frames: pa.Table, found: "Arrays") -> pa.Table:
    from throughball.features.pitch.pitch_tables import markings_table
    from throughball.features.pitch.sightings import Sightings

    return markings_table(frames, found["frame"], Sightings(*(found[name] for name in Sightings._fields)))


def _sources(season: SeasonFolder) -> object:
    return season.hash_of(PITCH), season.settings.inference.precision


ANALYSIS = FrameAnalysis(PITCH_MARKINGS, 1, _load, _rows, _sources)
