"""Shots on goal as a fixed goal-line camera sees them: past the keeper, behind the post, into the net."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from throughball.demo.render import Picture, draw_player

FPS = 200
_SHOT_FRAMES, _PAUSE_FRAMES = 44, 6
_GOLDEN = (1 + 5**0.5) / 2
_PANELS = np.array([np.roll([0, a, b * _GOLDEN], turn) for a in (-1, 1) for b in (-1, 1) for turn in range(3)]) / 1.902


@dataclass(frozen=True)
class GoalMouth:
    seed: int
    shots: int
    light: float = 1.0
    size: tuple[int, int] = (640, 512)

    def __iter__(self) -> Iterator[tuple[Picture, complex | None, float]]:
        """Each picture, the ball's centre if it is in view, and the share of it that is hidden."""
        rng, (width, height) = np.random.default_rng(self.seed), self.size
        grain = rng.integers(0, 5, (8, height, width, 3), np.uint8)
        for shot in range(self.shots):
            start, end = (complex(x, rng.uniform(0.35, 0.85) * height) for x in (-30, 0.95 * width))
            radius, spin = rng.uniform(21, 24), rng.normal(0, 0.12, 3)
            for frame in range(-_PAUSE_FRAMES, _SHOT_FRAMES):
                share, tick = frame / _SHOT_FRAMES, shot * (_SHOT_FRAMES + _PAUSE_FRAMES) + frame
                place = start + (end - start) * share - 0.5j * height * share * (1 - share)
                feet = complex(0.3 * width + 45 * np.sin(tick / 23), 0.9 * height + 12 * np.sin(tick / 11))
                front = self._frame.copy()
                draw_player(front, feet, 300, tick / 7, (235, 200, 30))
                covered = cv2.compare(cv2.cvtColor(front, cv2.COLOR_RGB2GRAY), np.array(0.0), cv2.CMP_GT)
                picture = self._backdrop.copy()
                hidden = _draw_ball(picture, covered, place, radius, Rotation.from_rotvec(spin * frame + shot))
                picture = cv2.convertScaleAbs(cv2.blur(cv2.copyTo(front, covered, picture), (2, 2)), alpha=self.light)
                yield cv2.add(picture, grain[tick % 8]), place if place.real > radius else None, hidden

    @cached_property
    def _backdrop(self) -> Picture:
        rng, (width, height) = np.random.default_rng(self.seed), self.size
        picture = cv2.resize(rng.normal(1, 0.05, (90, 60, 1)) * [70, 125, 55], self.size).astype(np.uint8)
        picture[: height // 4] = cv2.resize(rng.integers(25, 130, (9, 50, 3), np.uint8), (width, height // 4))
        picture[height // 4 : height // 3] = (30, 45, 110)
        return picture

    @cached_property
    def _frame(self) -> Picture:
        """The post, and the net to its right, on black."""
        (width, height), post = self.size, round(0.55 * self.size[0])
        picture = np.zeros((height, width, 3), np.uint8)
        rows, columns = np.ogrid[:height, :width]
        picture[(((rows + columns) % 30 < 2) | ((rows - columns) % 30 < 2)) & (columns > post)] = 205
        picture[:, post - 12 : post + 12] = (240 - np.linspace(-5, 8, 24) ** 2)[:, None]
        return picture


def _draw_ball(picture: Picture, covered: Picture, place: complex, radius: float, turn: Rotation) -> float:
    """Returns the share of it that lies under `covered`."""
    rows, columns = (np.mgrid[-25:26, -25:26].T + np.rint([place.imag, place.real]).astype(int)).reshape(-1, 2).T
    offsets = (columns + 0.5 + 1j * (rows + 0.5) - place) / radius
    on = (np.abs(offsets) < 1) & (columns >= 0) & (columns < picture.shape[1]) & (rows >= 0) & (rows < len(picture))
    normals = np.column_stack([offsets[on].real, offsets[on].imag, np.sqrt(1 - np.abs(offsets[on]) ** 2)])
    paint = np.where((normals @ turn.as_matrix() @ _PANELS.T).max(axis=1) > 0.945, 35, 245)
    picture[rows[on], columns[on]] = (paint * (0.65 + 0.35 * normals @ [-0.3, -0.6, 0.74]))[:, None]
    return float((covered[rows[on], columns[on]] > 0).mean()) if on.any() else 0.0


def label_row(frame: int, place: complex | None, hidden: float) -> str:
    """A line of the video's label file. A ball that is only partly in view is left unlabelled."""
    return f"{frame},{place.real:.1f},{place.imag:.1f},{'occluded' if hidden > 0.02 else 'ball'}\n" if place else ""
