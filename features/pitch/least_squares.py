"""The pieces of every camera fit. All evidence takes one form: a picture point lies on a known line of the ground.

Arrays have a leading axis of frames, so that many cameras are fitted at once.
"""

from typing import NamedTuple

import numpy as np

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import Floats, Pitch

_NUDGE = 1e-6
_LARGEST_STEP = np.array([20, 20, 8, 0.05, 0.05, 0.1, 0.25, 0.12, 0.05, 0.3])
_LOWEST_M = 1.0
_ERROR_GRID = np.stack(np.meshgrid(np.linspace(-0.43, 0.43, 7), np.linspace(-0.42, 0.42, 7)), axis=-1).reshape(-1, 2)


class Belief(NamedTuple):
    """A Gaussian over each frame's camera: its mean, and the inverse of its covariance, which may be singular."""

    cameras: Floats
    information: Floats

    def misfit(self, cameras: Floats) -> Floats:
        """The squared Mahalanobis distance of other cameras from the mean."""
        difference = cameras - self.cameras
        return np.asarray((difference * times(self.information, difference)).sum(axis=-1))


class Linearised(NamedTuple):
    """Cameras' picture-to-ground homographies, and their derivatives by each parameter: (frames, parameters, 3, 3)."""

    to_ground: Floats
    slopes: Floats

    @classmethod
    def at(cls, cameras: Floats) -> "Linearised":
        nudged = pinhole.to_ground(cameras[:, None] + np.eye(pinhole.PARAMETERS + 1, pinhole.PARAMETERS, -1) * _NUDGE)
        return cls(nudged[:, 0], (nudged[:, 1:] - nudged[:, :1]) / _NUDGE)

    def take(self, rows: slice) -> "Linearised":
        return Linearised(self.to_ground[rows], self.slopes[rows])

    def distances(self, points: Floats, lines: Floats) -> tuple[Floats, Floats]:
        """How far picture points, (frames, n, 2), are from the pictures of ground lines, (frames, n, 3).

        Gives the signed distances in picture widths, and their derivatives by the camera's parameters.
        """
        seen = lines @ self.to_ground
        size = np.hypot(seen[..., 0], seen[..., 1])[..., None] + 1e-12
        seen /= size
        distances = seen[..., 0] * points[..., 0] + seen[..., 1] * points[..., 1] + seen[..., 2]
        feet = homogeneous(points - distances[..., None] * seen[..., :2])
        by_entry = np.einsum("fni,fnj->fnij", lines / size, feet).reshape(*distances.shape, 9)
        return distances, by_entry @ self.slopes.reshape(-1, pinhole.PARAMETERS, 9).transpose(0, 2, 1)


def normal_equations(distances: Floats, slopes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The information matrices of weighted distances, and the pull on the parameters that would shrink them."""
    weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
    return weighted @ slopes, -times(weighted, distances)


def stepped(cameras: Floats, information: Floats, pull: Floats, prior: Belief) -> Floats:
    """The cameras after a Gauss-Newton step, which is shortened where it goes too far to be trusted."""
    pull = pull + times(prior.information, prior.cameras - cameras)
    step = np.linalg.solve(information + prior.information, pull[..., None])[..., 0]
    moved = cameras + step / np.maximum(np.abs(step / _LARGEST_STEP).max(axis=-1, keepdims=True), 1)
    moved[:, pinhole.HEIGHT] = np.maximum(moved[:, pinhole.HEIGHT], _LOWEST_M)
    return np.asarray(moved)


def crosshairs(points: Floats, places: Floats) -> tuple[Floats, Floats]:
    """That points show places, (frames, n, 2), as points on lines: each point twice, with a line along x and y."""
    lines = np.zeros((*places.shape, 3))
    lines[..., :2], lines[..., 2] = np.eye(2), -places
    return np.repeat(points, 2, axis=1), lines.reshape(len(lines), 2 * places.shape[1], 3)


def ground_error_m(cameras: Floats, covariance: Floats, aspect: float, pitch: Pitch) -> Floats:
    """The standard error of a place, averaged over the part of each picture that shows the pitch.

    `aspect` is the picture's height over its width. The error is infinite where none of the pitch is in view.
    """
    linear, grid = Linearised.at(cameras), _ERROR_GRID * (1, aspect)
    places = pinhole.transform(linear.to_ground, grid)
    on_pitch = pitch.contains(places, margin_m=1)
    places = np.where(on_pitch[..., None], places, 0).transpose(0, 2, 1)[:, None]
    depth = np.where(on_pitch, linear.to_ground[:, 2] @ homogeneous(grid).T, 1)
    changes = linear.slopes @ homogeneous(grid).T
    slopes = (changes[:, :, :2] - places * changes[:, :, 2:]).reshape(len(cameras), pinhole.PARAMETERS, 2 * len(grid))
    variance = (slopes * (covariance @ slopes)).sum(axis=1).reshape(len(cameras), 2, len(grid)).sum(axis=1)
    total = (np.sqrt(np.abs(variance)) / depth * on_pitch).sum(axis=1)
    return np.where(on_pitch.any(axis=1), total / np.maximum(on_pitch.sum(axis=1), 1), np.inf)


def homogeneous(points: Floats) -> Floats:
    return np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)


def times(matrices: Floats, vectors: Floats) -> Floats:
    """Each matrix times its vector."""
    return np.asarray((matrices @ vectors[..., None])[..., 0])
