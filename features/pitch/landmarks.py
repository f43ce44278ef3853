"""`<key>.landmarks.csv`: points of the pitch that a user found in the picture, for a pitch that we can't read."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from throughball.errors import InputError
from throughball.features.pitch import markings, pinhole
from throughball.features.pitch.frame_fit import ANY_CAMERA, FrameFits, camera_through
from throughball.features.pitch.least_squares import Belief, Linearised, crosshairs, normal_equations, stepped
from throughball.features.pitch.markings import Floats, Pitch
from throughball.features.pitch.sightings import PIXEL
from throughball.features.video.picture import FPS
from throughball.plumbing.sheet import Layout, Row, plain, read_rows, read_sheet_text

FORMAT_VERSION = 1
MOST_LANDMARKS = 2_000
_STAMP = re.compile(r"Throughball landmarks format (\d{1,9})", re.IGNORECASE)
_LAYOUT = Layout(
    {plain(name): name for name in ("x_px", "y_px", "time_s", "landmark", "x_m", "y_m")},
    required=("x_px", "y_px"),
    free_text=("landmark",),
)
_CLICK_ERROR_PX = 1.0
_WORST_CLICK = 0.04  # of the picture's width; a wide lens bends the lines by nearly this much
_LEAST_SPREAD_M = 0.5
_FIT_STEPS = 30


class ClickedFrame(NamedTuple):
    """A frame's number, and the belief about its camera that the user's landmarks give."""

    frame: int
    camera: Floats
    information: Floats


def as_fits(clicked: list[ClickedFrame]) -> FrameFits:
    """Clicked frames in the form that the network's fits have."""
    size = pinhole.PARAMETERS
    cameras = np.array([click.camera for click in clicked]).reshape(-1, size)
    information = np.array([click.information for click in clicked]).reshape(-1, size, size)
    whole = np.ones(len(clicked))
    return FrameFits(cameras, information, explained=whole, score=2 * whole, is_sound=whole > 0)


def named_landmarks(pitch: Pitch) -> dict[str, tuple[float, float]]:
    """The place of each landmark that has a name. Left, right, near and far are as a camera at the side sees them."""
    end, side = pitch.corner.tolist()
    radius, penalty_line = markings.CIRCLE_RADIUS_M, end - markings.PENALTY_AREA_DEPTH_M
    arc_half_width = (radius**2 - (markings.PENALTY_AREA_DEPTH_M - markings.PENALTY_SPOT_M) ** 2) ** 0.5
    in_each_quarter = {
        "corner": (end, side),
        "post": (end, markings.GOAL_HALF_WIDTH_M),
        "penalty_area_corner": (penalty_line, markings.PENALTY_AREA_HALF_WIDTH_M),
        "penalty_area_on_goal_line": (end, markings.PENALTY_AREA_HALF_WIDTH_M),
        "goal_area_corner": (end - markings.GOAL_AREA_DEPTH_M, markings.GOAL_AREA_HALF_WIDTH_M),
        "goal_area_on_goal_line": (end, markings.GOAL_AREA_HALF_WIDTH_M),
        "penalty_arc_end": (penalty_line, arc_half_width),
    }
    places = {"centre_spot": (0.0, 0.0)}
    for depth, y_sign in (("near", -1), ("far", 1)):
        places |= {f"{depth}_halfway": (0.0, y_sign * side), f"{depth}_centre_circle": (0.0, y_sign * radius)}
    for half, x_sign in (("left", -1), ("right", 1)):
        places[f"{half}_penalty_spot"] = (x_sign * (end - markings.PENALTY_SPOT_M), 0.0)
        for depth, y_sign in (("near", -1), ("far", 1)):
            places |= {f"{half}_{depth}_{name}": (x_sign * x, y_sign * y) for name, (x, y) in in_each_quarter.items()}
    return places


def read_landmarks(path: Path, pitch: Pitch, size: tuple[int, int], frames: int) -> list[ClickedFrame]:
    """A camera for each frame that the file has landmarks in, in order. `size` is the picture's, as displayed."""
    if (stamp := _STAMP.search(read_sheet_text(path)[:500])) and int(stamp[1]) > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer Throughball; upgrade to use it")
    if (sheet := read_rows(path, _LAYOUT)) is None:
        raise InputError(f"{path}: expected a header with time_s, landmark, x_px and y_px")
    if len(sheet[1]) > MOST_LANDMARKS:
        raise InputError(f"{path}: more than {MOST_LANDMARKS:,} landmarks")
    names = {plain(name): place for name, place in named_landmarks(pitch).items()}
    by_frame: dict[int, list[tuple[float, ...]]] = defaultdict(list)
    for row in sheet[1]:
        by_frame[_frame(row, frames)].append((*_pixel(row, size), *_place(row, names, pitch)))
    clicked = []
    for frame, rows in sorted(by_frame.items()):
        pixels, places = np.hsplit(np.unique(rows, axis=0), 2)
        points = pinhole.transform(pinhole.from_pixels(*size), pixels)
        clicked.append(ClickedFrame(frame, *_fit(f"{path}, at {frame / FPS:g} s", points, places, pitch)))
    return clicked


def _frame(row: Row, frames: int) -> int:
    time_s = row.seconds("time_s") if "time_s" in row.cells else 0.0
    if time_s is None or not 0 <= time_s <= frames / FPS:
        raise InputError(f"{row.where}: expected a `time_s` from 0 to the video's end at {frames / FPS:g} s")
    return min(round(time_s * FPS), frames - 1)


def _pixel(row: Row, size: tuple[int, int]) -> tuple[float, float]:
    x, y = row.number("x_px"), row.number("y_px")
    if x is None or y is None or not (0 <= x <= size[0] and 0 <= y <= size[1]):
        raise InputError(f"{row.where}: expected `x_px` and `y_px` inside the video's {size[0]}×{size[1]} picture")
    return x, y


def _place(row: Row, names: dict[str, tuple[float, float]], pitch: Pitch) -> tuple[float, float]:
    name, x, y = row.cells.get("landmark", ""), row.number("x_m"), row.number("y_m")
    if x is not None and y is not None:
        if not pitch.contains(np.array([x, y]), margin_m=10):
            raise InputError(f"{row.where}: ({x:g}, {y:g}) is off the pitch. Metres count from the centre spot")
        return x, y
    if (place := names.get(plain(name).replace("center", "centre"))) is None:
        raise InputError(
            f"{row.where}: expected `x_m` and `y_m`, or a landmark such as left_far_corner or centre_spot; "
            f"got {name[:40]!r}"
        )
    return place


def _fit(where: str, points: Floats, places: Floats, pitch: Pitch) -> tuple[Floats, Floats]:
    """The camera that shows `places` at `points`, and the information matrix of its parameters."""
    if len(np.unique(places, axis=0)) < 4 or _is_nearly_a_line(places):
        raise InputError(f"{where}: expected four or more landmarks, of which four have no three in a line")
    (x_from_right, y_from_right), (x_from_down, y_from_down), _ = np.linalg.lstsq(
        np.column_stack([points, np.ones(len(points))]), places
    )[0]
    if x_from_right * y_from_down - x_from_down * y_from_right > 0:
        raise InputError(f"{where}: the landmarks show the pitch mirrored. Swap left with right, or near with far")
    camera = camera_through(points[None], places[None], np.ones((1, len(points))))
    prior, evidence = Belief(camera, np.diag(ANY_CAMERA**-2.0)), crosshairs(points[None], places[None])
    for _ in range(_FIT_STEPS):
        gaps, slopes = Linearised.at(camera).distances(*evidence)
        weights = np.full_like(gaps, (_CLICK_ERROR_PX * PIXEL) ** -2)
        information, pull = normal_equations(gaps, slopes, weights)
        camera = stepped(camera, information, pull, prior)
    if not np.abs(gaps).max() < _WORST_CLICK:
        raise InputError(
            f"{where}: no camera shows a pitch of {pitch.length_m:g} × {pitch.width_m:g} m like this. "
            "Check each landmark's name, and the settings pitch.length_m and pitch.width_m"
        )
    information = information[0] / max(1, (gaps**2 * weights).sum() / max(gaps.size - 7, 1))
    # The network takes the camera to be on the near side or at the left end, and a video keeps to one way round.
    x_share, y_share = camera[0, :2] / pitch.corner
    if x_share + y_share > 0 and y_share > -1:
        return _fit(where, points, -places, pitch)
    return camera[0], information


def _is_nearly_a_line(places: Floats) -> bool:
    """Whether all places, or all but one, are in a line. Then they don't fix a homography."""
    rests = (np.delete(places, left_out, axis=0) for left_out in range(len(places)))
    return any(np.linalg.svdvals(rest - rest.mean(axis=0))[-1] < _LEAST_SPREAD_M for rest in rests)
