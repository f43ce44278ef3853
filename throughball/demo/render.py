"""Draw a play as TV would show it. Rendered footage proves that the pipeline works, not how accurate it is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.demo.match import TEAMS
from throughball.features.pitch.markings import GOAL_HALF_WIDTH_M, GOAL_HEIGHT_M, PENALTY_SPOT_M, Pitch
from throughball.features.video import encode
from throughball.simulation.play import HALF_LENGTH_M, HALF_WIDTH_M, Play
from throughball.simulation.virtual_camera import PICTURE, PLAYER_HEIGHT_M, VirtualCamera

Colour = tuple[int, int, int]
Picture = NDArray[Any]
SIZE = (int(PICTURE.real), int(PICTURE.imag))
_TEXELS_PER_M = 12
_GROUND_M = 100 + 85j  # half the drawn ground's length and width
_SKIN: Colour = (190, 140, 110)
_PAINT: Colour = (215, 225, 210)
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Stadium:
    grass: Colour = (78, 128, 52)
    kits: tuple[Colour, Colour] = ((200, 35, 45), (40, 70, 190))
    camera_back_m: float = 32
    camera_height_m: float = 22
    player_px: float = 54


def camera_of(play: Play, stadium: Stadium) -> VirtualCamera:
    """The camera through which `render` shows the play."""
    place = -1j * (HALF_WIDTH_M + stadium.camera_back_m)
    return VirtualCamera.following(play, place, stadium.camera_height_m, stadium.player_px, steadiness_s=1.0)


def render(play: Play, stadium: Stadium) -> Iterator[Picture]:
    """RGB pictures, one for each of the play's times."""
    camera, ground = camera_of(play, stadium), _ground(stadium)
    from_texels = np.array(
        [[1 / _TEXELS_PER_M, 0, -_GROUND_M.real], [0, 1 / _TEXELS_PER_M, -_GROUND_M.imag], [0, 0, 1]]
    )
    feet, heads = camera.project(play.players), camera.project(play.players, PLAYER_HEIGHT_M)
    ball, shadow, head_high = (
        camera.project(play.ball[:, None], height)[:, 0]
        for height in (play.ball_height_m[:, None] + 0.11, 0.0, PLAYER_HEIGHT_M)
    )
    run_m = np.cumsum(np.abs(np.diff(play.players, axis=0, prepend=play.players[:1])), axis=0)
    for t, matrix in enumerate(camera.matrices()):
        picture = cv2.warpPerspective(ground, matrix[:, [0, 1, 3]] @ from_texels, SIZE, borderValue=(40, 40, 45))
        _draw_goals(picture, matrix)
        for i in np.argsort(feet[t].imag):
            if abs(feet[t, i] - PICTURE / 2) < abs(PICTURE):
                draw_player(
                    picture, feet[t, i], abs(heads[t, i] - feet[t, i]), run_m[t, i] * 3 + i, stadium.kits[TEAMS[i]]
                )
        if np.isfinite(ball[t]):
            radius = max(abs(head_high[t] - shadow[t]) * 0.072, 3)
            _disc(picture, shadow[t] + 0.3j * radius, radius * 0.8, (45, 80, 35))
            _disc(picture, ball[t], radius, (215, 215, 205))
            _disc(picture, ball[t] - 0.25j * radius, radius * 0.7, (250, 250, 245))
        yield cv2.blur(picture, (2, 2))


def write_video(path: Path, pictures: Iterable[Picture], fps: int) -> None:
    encode.write_video(path, ((number / fps, picture) for number, picture in enumerate(pictures)), fps)


def _ground(stadium: Stadium) -> Picture:
    """The pitch from above, with a crowd painted flat around it."""
    rng = np.random.default_rng(0)

    def texel(place: complex) -> tuple[int, int]:
        return round((place + _GROUND_M).real * _TEXELS_PER_M), round((place + _GROUND_M).imag * _TEXELS_PER_M)

    size = texel(_GROUND_M)
    seats = rng.integers(20, 120, (size[1] // 14, size[0] // 6, 1)) + rng.integers(
        0, 40, (size[1] // 14, size[0] // 6, 3)
    )
    ground = cv2.resize(seats.astype(np.uint8), size)
    corner = complex(HALF_LENGTH_M, HALF_WIDTH_M)
    (left, top), (right, bottom) = texel(-corner - 5 - 5j), texel(corner + 5 + 5j)
    cv2.rectangle(ground, (left - 30, top - 30), (right + 30, bottom + 30), (30, 45, 110), -1)
    wear = cv2.resize(rng.normal(1, 0.022, (90, 130)), (right - left, bottom - top), interpolation=cv2.INTER_CUBIC)
    stripes = 1 + 0.06 * np.sign(np.sin(np.arange(right - left) / _TEXELS_PER_M * np.pi / 5.25))
    ground[top:bottom, left:right] = np.clip((wear * stripes)[..., None] * stadium.grass, 0, 255)
    for chain in Pitch().outlines(step_m=0.25):
        texels = (chain + np.array([_GROUND_M.real, _GROUND_M.imag])) * _TEXELS_PER_M * 2**_SUBPIXEL_BITS
        cv2.polylines(ground, [np.rint(texels).astype(np.int32)], False, _PAINT, 2, cv2.LINE_AA, _SUBPIXEL_BITS)
    for x_m in (0, HALF_LENGTH_M - PENALTY_SPOT_M, PENALTY_SPOT_M - HALF_LENGTH_M):
        cv2.circle(ground, texel(x_m), 1, _PAINT, cv2.FILLED)
    return ground


def _draw_goals(picture: Picture, projection: NDArray[np.float64]) -> None:
    """Each goal's posts and bar."""
    corners = [(-GOAL_HALF_WIDTH_M, 0), (-GOAL_HALF_WIDTH_M, GOAL_HEIGHT_M)]
    corners += [(-y_m, height_m) for y_m, height_m in reversed(corners)]
    for x_m in (-HALF_LENGTH_M, HALF_LENGTH_M):
        x, y, depth = projection @ np.array([(x_m, y_m, height_m, 1) for y_m, height_m in corners]).T
        if (depth > 1).all():
            frame = np.array([_fixed_point(pixel) for pixel in (x + 1j * y) / depth], np.int32)
            cv2.polylines(picture, [frame], False, (235, 235, 235), 2, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_player(picture: Picture, feet: complex, height: float, phase: float, kit: Colour) -> None:
    def limb(start: complex, end: complex, width: float, colour: Colour) -> None:
        ends = (_fixed_point(feet + height * point) for point in (start, end))
        cv2.line(picture, next(ends), next(ends), colour, max(round(width * height), 1), cv2.LINE_AA, _SUBPIXEL_BITS)

    limb(-0.12, 0.2, 0.04, (50, 88, 38))
    for side in (-1, 1):
        swing = side * (0.05 + 0.09 * np.sin(phase))
        knee = side * 0.04 + swing * 0.6 - 0.27j
        limb(side * 0.04 - 0.46j, knee, 0.075, _SKIN)
        limb(knee, swing - 0.04j, 0.055, kit)
        limb(swing - 0.02j, swing + 0.04 - 0.01j, 0.035, (25, 25, 25))
        limb(side * 0.04 - 0.5j, (side * 0.04 - 0.46j + knee) / 2, 0.1, (30, 30, 40))
        limb(side * 0.1 - 0.78j, side * 0.15 - swing * 0.3 - 0.53j, 0.045, _SKIN)
        limb(side * 0.04 - 0.8j, side * 0.13 - 0.71j, 0.065, kit)
    limb(-0.58j, -0.75j, 0.18, kit)
    _disc(picture, feet - 0.92j * height, 0.06 * height, _SKIN)
    _disc(picture, feet - 0.955j * height, 0.048 * height, (45, 32, 25))


def _disc(picture: Picture, centre: complex, radius: float, colour: Colour) -> None:
    cv2.circle(
        picture, _fixed_point(centre), round(radius * 2**_SUBPIXEL_BITS), colour, -1, cv2.LINE_AA, _SUBPIXEL_BITS
    )


def _fixed_point(place: complex) -> tuple[int, int]:
    return round(place.real * 2**_SUBPIXEL_BITS), round(place.imag * 2**_SUBPIXEL_BITS)
