"""A pinhole camera in the stands that pans and zooms after the ball."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from throughball.features.geometry.camera import CameraPath, Places
from throughball.features.geometry.scene import Floats, interpolate
from throughball.simulation.play import HALF_LENGTH_M, HALF_WIDTH_M, Play, wander

PICTURE = 1280 + 720j
PLAYER_HEIGHT_M = 1.8


@dataclass(frozen=True)
class VirtualCamera:
    """It stands `height_m` above `place`; `aim` and `focal_px` have one value a frame."""

    place: complex
    height_m: float
    aim: Places
    focal_px: Floats

    @classmethod
    def following(
        cls, play: Play, place: complex, height_m: float, player_px: ArrayLike, steadiness_s: float, lag_s: float = 0.0
    ) -> "VirtualCamera":
        """`player_px` is a player's height in the middle of the picture."""
        step_s = np.diff(play.times_s).mean()
        offsets_s = np.arange(-round(3 * steadiness_s / step_s), round(3 * steadiness_s / step_s) + 1) * step_s
        kernel = np.exp(-(((offsets_s - lag_s) / steadiness_s) ** 2) / 2)
        action = 0.85 * interpolate(play.ball) + 0.15 * play.players.mean(axis=1)
        aim = np.convolve(np.pad(action, len(kernel) // 2, "edge"), kernel / kernel.sum(), "valid")
        distance = np.hypot(np.abs(aim - place), height_m)
        return cls(place, height_m, aim, np.asarray(player_px) * distance**2 / np.abs(aim - place) / PLAYER_HEIGHT_M)

    @classmethod
    def random(cls, play: Play, rng: Generator) -> "VirtualCamera":
        """Mostly a TV camera on the halfway line; sometimes a high one behind a goal."""
        side = rng.choice([-1, 1])
        if rng.random() < 0.15:
            place, height_m = side * (HALF_LENGTH_M + rng.uniform(20, 45)) + 0j, rng.uniform(22, 50)
            player_px = rng.uniform(20, 45)
        else:
            back = rng.uniform(14, 50)
            place, height_m = rng.normal(0, 5) + 1j * side * (HALF_WIDTH_M + back), (back + 34) * rng.uniform(0.2, 0.5)
            player_px = np.exp(rng.uniform(np.log(28), np.log(90)))
        zoom = np.exp(0.1 * wander((len(play.times_s),), 15, rng))
        steadiness_s = rng.uniform(0.5, 1.3) * max(1, 45 / player_px) ** 1.5
        camera = cls.following(play, place, height_m, player_px * zoom, steadiness_s, rng.uniform(0, 0.5))
        # An operator keeps the stands out of the picture: the goal stays at its side, and the touchline near its edge.
        slack_m = rng.uniform(0, 0.3) * PICTURE.real / player_px * PLAYER_HEIGHT_M
        reach_m = max(HALF_LENGTH_M - slack_m, 30)
        along = reach_m * np.tanh((np.abs(camera.aim.real) / reach_m) ** 3) ** (1 / 3) * np.sign(camera.aim.real)
        return replace(camera, aim=np.asarray(along + 1j * camera.aim.imag * rng.uniform(0.65, 1), complex))

    def matrices(self) -> Floats:
        """(frames, 3, 4), from (x, y, z, 1) in metres to homogeneous pixels."""
        toward = self.aim - self.place
        forward = np.column_stack([toward.real, toward.imag, np.full(len(toward), -self.height_m)])
        right = np.column_stack([toward.imag, -toward.real, np.zeros(len(toward))])
        forward, right = (axis / np.linalg.norm(axis, axis=1, keepdims=True) for axis in (forward, right))
        focal = self.focal_px[:, None]
        rows = [
            focal * right + PICTURE.real / 2 * forward,
            focal * np.cross(forward, right) + PICTURE.imag / 2 * forward,
        ]
        turn = np.stack([*rows, forward], axis=1)
        return np.dstack([turn, -turn @ np.array([self.place.real, self.place.imag, self.height_m])])

    def project(self, places: Places, height_m: ArrayLike = 0.0) -> Places:
        """Pixels for places of shape (frames, n); NaN behind the camera."""
        points = np.stack(np.broadcast_arrays(places.real, places.imag, height_m, 1.0), axis=1)
        x, y, depth = (self.matrices() @ points).transpose(1, 0, 2)
        return np.asarray((x + 1j * y) * np.where(depth > 1, 1 / np.maximum(depth, 1), np.nan))

    def ground_at(self, pixels: Places) -> Places:
        """(frames, n): the places on the ground that `pixels`, (n,), show; NaN above the horizon."""
        rays = np.linalg.inv(self.matrices()[:, :, [0, 1, 3]]) @ np.stack(
            [pixels.real, pixels.imag, np.ones(len(pixels))]
        )
        return np.asarray(
            (rays[:, 0] + 1j * rays[:, 1]) * np.where(rays[:, 2] > 0, 1 / np.maximum(rays[:, 2], 1e-9), np.nan)
        )

    def estimated_path(self, error_px: float, rng: Generator) -> CameraPath:
        """The camera's motion as optical flow would find it: a similarity, fitted to points around the aim."""
        ring = self.aim[:, None] + 9 * np.exp(2j * np.pi * np.arange(6) / 6)
        before, after = self.project(ring)[:-1], self.project(np.roll(ring, 1, axis=0))[1:]
        before_0, after_0 = (points - points.mean(axis=1, keepdims=True) for points in (before, after))
        scale = (after_0 * before_0.conj()).sum(axis=1) / (np.abs(before_0) ** 2).sum(axis=1)
        shift = after.mean(axis=1) - scale * before.mean(axis=1) + rng.normal(0, error_px, (len(scale), 2)) @ [1, 1j]
        # On plain grass, part of a pan goes unseen for a while.
        unseen = np.clip(wander(shift.shape, 6, rng) - rng.uniform(0, 3), 0, 1) * 0.6
        scale, shift = scale + (1 - scale) * unseen, shift * (1 - unseen)
        failed = (rng.random(len(scale)) < 0.004) | ~np.isfinite(shift)
        return CameraPath.from_steps(np.r_[1, np.where(failed, 1, scale)], np.r_[0, np.where(failed, 0, shift)])


def in_picture(pixels: Places) -> NDArray[np.bool_]:
    return (pixels.real >= 0) & (pixels.real < PICTURE.real) & (pixels.imag >= 0) & (pixels.imag < PICTURE.imag)
