"""`detections`: the ball candidates and the players in each frame, with the colours of the players' kits."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from throughball.features.video.picture import FPS, no_wider_than
from throughball.settings import Settings
from throughball.steps.analyses import FrameAnalysis
from throughball.steps.feature_settings import detector_settings
from throughball.tables.frame_schemas import DETECTIONS

if TYPE_CHECKING:
    from throughball.features.video.frames import Arrays
    from throughball.features.video.one_decode import Analyser, Frame

_STEPS_A_PIXEL = 16  # finer than any detector, and such numbers compress well
_MOST_ENLARGEMENT = 2.25  # beyond it, a 240p ball is a blur that is larger than any the detector has learnt


def _load(settings: Settings) -> "Analyser":
    from throughball.features.geometry.detections import NOTHING, Detections
    from throughball.features.geometry.kits import kit_colours
    from throughball.features.video.as_on_grass import as_on_grass
    from throughball.models.detector.interface import load_detector

    detector = load_detector(settings)

    def search(frame: "Frame") -> Detections:
        if settings.detector.weights or not frame.view.may_show_play:  # a user's own has learnt their surface as it is
            return detector(frame.pixels)
        picture = as_on_grass(frame.pixels, frame.pyramid, frame.view)
        picture = no_wider_than(picture, frame.pixels.shape[1] / frame.enlargement * _MOST_ENLARGEMENT)
        down, across = np.divide(frame.pixels.shape[:2], picture.shape[:2])
        found, to_frame = detector(picture), np.array([across, down, across, down, 1], np.float32)
        return Detections(found.balls * to_frame, found.players * to_frame)

    def detect(frame: "Frame") -> "Arrays":
        # What is neither green nor steady is nearly always the blur behind a close-up.
        may_show_play = frame.view.may_show_play and (frame.view.is_green or frame.motion is not None)
        found = search(frame) if may_show_play or not settings.passes.wide_only else NOTHING
        no_colours = np.zeros((len(found.balls), 2), np.int32)
        return {
            "box": np.concatenate([found.balls, found.players]),
            "is_ball": np.repeat([True, False], [len(found.balls), len(found.players)]),
            "colours": np.concatenate([no_colours, kit_colours(frame.pixels, found.players)]),
        }

    return detect


def _rows(frames: pa.Table, found: "Arrays") -> pa.Table:
    from throughball.features.video.frames import display_scale

    displayed = found["box"][:, :4] * np.tile(display_scale(frames), 2).astype(np.float32)
    x, y, width, height = np.rint(displayed * _STEPS_A_PIXEL).T / _STEPS_A_PIXEL
    return DETECTIONS.build(
        video=frames["video"][0].as_py(),
        frame=found["frame"],
        time_s=found["frame"] / FPS,
        kind=pa.array(["player", "ball"]).take(found["is_ball"].astype(np.int8)),
        x_px=x,
        y_px=y,
        width_px=width,
        height_px=height,
        confidence=found["box"][:, 4],
        shirt_rgb=pa.array(found["colours"][:, 0], mask=found["is_ball"]),
        shorts_rgb=pa.array(found["colours"][:, 1], mask=found["is_ball"]),
    )


ANALYSIS = FrameAnalysis(DETECTIONS, 3, _load, _rows, detector_settings)
