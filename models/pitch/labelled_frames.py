"""Reading a folder of pictures with homographies, on which the pitch model is trained or measured."""

import csv
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.pinhole import from_pixels, rough_camera

FRAME_WIDTH, FRAME_HEIGHT = 960, 540
MIRROR = np.diag([-1.0, 1, 1])
"""Swaps left and right, in the picture or on the pitch."""
TRAINING_SETS = ("tv2022", "bundesliga")
HELD_OUT_CLIPS = ("0a2d9b", "2e57b9", "54745b", "ec783a", "video_1")
"""The matches that the bundled model isn't trained on. Thresholds and the stated error were set on them."""
_FROM_SHARES = from_pixels(FRAME_WIDTH, FRAME_HEIGHT) @ np.diag([FRAME_WIDTH, FRAME_HEIGHT, 1])


class PitchFrame(NamedTuple):
    """An RGB picture at 16:9, the match that it is from, and the homography from the ground to its picture points."""

    picture: NDArray[np.uint8]
    clip: str
    to_picture: Floats


def read_frames(folder: Path) -> list[PitchFrame]:
    """The frames of a folder that has `homographies.csv` and `images/`."""
    frames = []
    for row in _rows(folder / "homographies.csv"):
        path = folder / "images" / f"{row['image']}.jpg"
        if (stored := cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) is None:
            raise InputError(f"{path}: not a readable picture")
        picture = cv2.resize(stored, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_CUBIC)
        frames.append(PitchFrame(np.asarray(picture, np.uint8), row.get("clip", row["image"]), _homography(row)))
    return frames


def read_cameras(path: Path) -> Floats:
    """The cameras, as `pinhole` defines them, of a file of homographies."""
    to_ground = np.array([np.linalg.inv(_homography(row)) for row in _rows(path)])
    return rough_camera(to_ground, around=np.zeros((len(to_ground), 2)))


def frame_shares(frames: list[PitchFrame]) -> Floats:
    """How often to train on each frame. A match with many frames has little more to teach than one with few."""
    _, clip, sizes = np.unique([frame.clip for frame in frames], return_inverse=True, return_counts=True)
    return np.asarray(sizes[clip] ** -0.5 / np.sqrt(sizes).sum())


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return list(csv.DictReader(path.read_text().splitlines()))


def _homography(row: dict[str, str]) -> Floats:
    return np.asarray(_FROM_SHARES @ [[float(row[f"h{i}{j}"]) for j in range(3)] for i in range(3)])
