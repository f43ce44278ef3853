"""Drawing the fitted markings on a picture, and a small pitch with the players seen from above."""

from typing import Any

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import Players, places
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.pinhole import transform
from throughball.features.pitch.pitch_tables import homographies, on_ground, pitch_of
from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS

Picture = NDArray[np.uint8]
_LINES, _TURF, _WHITE, _BALL = (255, 60, 220), (30, 70, 40), (235, 235, 235), (255, 235, 80)
_MAP_SHARE = 0.22  # of the picture's width
_MAP_MARGIN_M = 4.0
_FAR_OUTSIDE_PX = 2e4
_SUBPIXEL_BITS = 4


class PitchOverlay:
    """Draws on the pictures of a video that is `width_px` wide as displayed, whatever size they have been given."""

    def __init__(self, cameras: pa.Table, detections: pa.Table, ball_track: pa.Table, width_px: int) -> None:
        self._to_ground, self._pitch, self._width_px = homographies(cameras), pitch_of(cameras), width_px
        self._outlines, self._ball = self._pitch.outlines(step_m=1), places(ball_track)
        self._camera_shots = ball_track["camera_shot"].to_numpy()
        self._players = Players.of(detections)

    def draw(self, picture: Picture, time_s: float) -> None:
        """Add the lines and the small pitch to an RGB picture. Nothing is drawn where the camera is unknown."""
        position = min(time_s * FPS, len(self._to_ground) - 1)
        before, after = int(position), int(np.ceil(position))
        if np.isnan(self._to_ground[before]).any():
            return
        if np.isnan(self._to_ground[after]).any() or self._camera_shots[after] != self._camera_shots[before]:
            after = before
        to_ground = self._to_ground[before] + (self._to_ground[after] - self._to_ground[before]) * (position % 1)
        scale = picture.shape[1] / self._width_px
        _draw_chains(picture, self._outlines, np.diag([scale, scale, 1]) @ np.linalg.inv(to_ground), _LINES)
        self._draw_map(picture, after if position % 1 > 0.5 else before)

    def _draw_map(self, picture: Picture, frame: int) -> None:
        reach_m = self._pitch.corner + _MAP_MARGIN_M
        scale = min(_MAP_SHARE * picture.shape[1] / 2 / reach_m[0], picture.shape[0] / 4 / reach_m[1])
        width, height = np.maximum(2 * reach_m * scale, 1).astype(int)
        to_map = np.array([[scale, 0, width / 2], [0, -scale, height / 2], [0, 0, 1]])
        small = np.full((height, width, 3), _TURF, np.uint8)
        _draw_chains(small, self._outlines, to_map, _WHITE)
        players = self._players.within(slice(frame, frame + 1))
        spots = on_ground(self._to_ground[frame], np.append(players.feet, self._ball[frame]))
        colours = [*(tuple(int(shirt).to_bytes(3)) for shirt in players.colours[:, 0]), _BALL]
        radii = [1.5 * scale] * (len(colours) - 1) + [0.9 * scale]
        for spot, colour, radius in zip(spots, colours, radii, strict=True):
            if self._pitch.contains(spot, _MAP_MARGIN_M):
                centre, size = _fixed_point(transform(to_map, spot[None])[0]).tolist(), int(_fixed_point(radius))
                cv2.circle(small, centre, size, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
                cv2.circle(small, centre, size, _WHITE, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
        picture[-height:, -width:] = small


def _draw_chains(picture: Picture, chains: list[Floats], to_pixels: Floats, colour: tuple[int, int, int]) -> None:
    pieces = []
    for chain in chains:
        pixels = transform(to_pixels, chain) - 0.5  # OpenCV counts from the first pixel's centre
        is_drawable = (np.abs(pixels) < _FAR_OUTSIDE_PX).all(axis=1)
        pieces += [_fixed_point(pixels[start:stop]) for start, stop in runs_of(is_drawable)]
    cv2.polylines(picture, pieces, False, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed_point(values: Any) -> NDArray[np.int32]:
    return np.asarray(np.rint(values * 2**_SUBPIXEL_BITS), np.int32)
