"""Known cameras, and the sightings that a good network would make through them."""

import numpy as np

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import Marking, Pitch
from throughball.features.pitch.sightings import GUESSES, MARKING_POINTS, PIXEL, Sightings
from throughball.features.video.picture import FPS
from throughball.tables.frame_schemas import DETECTIONS, FRAMES

ASPECT = 9 / 16
GANTRY = (1.0, -72.0, 19.0)
FULL_SIZE = Pitch()
GRID = np.stack(np.meshgrid(np.linspace(-0.48, 0.48, 24), np.linspace(-0.27, 0.27, 14)), axis=-1).reshape(-1, 2)


def cameras_at(aims, place=GANTRY, view_width_m=42.0):
    aims = np.array(aims, float)
    return pinhole.looking_at(np.tile(place, (len(aims), 1)), aims, np.full(len(aims), view_width_m))


def sightings_through(cameras, pitch=FULL_SIZE, seed=0, guess_error_m=1.5):
    rng = np.random.default_rng(seed)
    places = np.concatenate(pitch.outlines(0.4))
    markings = Marking(*pitch.markings().T[..., None])
    kinds = np.where(markings.is_painted(*places.T, 1e-6), abs(markings.distance(*places.T)[0]), 9).argmin(axis=0)
    seen = Sightings.empty(len(cameras))
    for frame, camera in enumerate(cameras):
        points = pinhole.transform(pinhole.to_picture(camera), places)
        shown = rng.permutation(np.flatnonzero((abs(points) < (0.5, ASPECT / 2)).all(axis=1)))[:MARKING_POINTS]
        seen.points[frame, : len(shown)] = points[shown] + rng.normal(0, 0.5 * PIXEL, (len(shown), 2))
        seen.kinds[frame, : len(shown)] = kinds[shown]
        ground = pinhole.transform(pinhole.to_ground(camera), GRID)
        chosen = rng.choice(np.flatnonzero(pitch.contains(ground, 2)), GUESSES)
        seen.guess_points[frame], seen.guess_errors_m[frame] = GRID[chosen], guess_error_m
        noise = rng.normal(0, guess_error_m / 2, (GUESSES, 2)) + rng.normal(0, guess_error_m / 2, 2)
        seen.guesses[frame] = ground[chosen] * Pitch().corner / pitch.corner + noise
    return seen


def mean_error_m(to_ground, cameras):
    """For each frame, how far homographies put the visible pitch from where the true cameras have it."""
    truth = pinhole.transform(pinhole.to_ground(cameras), GRID)
    on_pitch = Pitch().contains(truth)
    gaps = np.linalg.norm(pinhole.transform(to_ground, GRID) - truth, axis=-1)
    return np.where(on_pitch, gaps, 0).sum(axis=1) / on_pitch.sum(axis=1)


def frames_through(cameras, cuts=(), view="wide", size=(1280, 720)):
    """The table `frames` of a video from these cameras, with the motion that optical flow would find."""
    to_pixels = np.linalg.inv(pinhole.from_pixels(*size))
    before = pinhole.transform(to_pixels, GRID[GRID[:, 1] > -0.1]) @ (1, 1j)
    carry = to_pixels @ pinhole.to_picture(cameras[1:]) @ pinhole.to_ground(cameras[:-1])
    after = pinhole.transform(carry, GRID[GRID[:, 1] > -0.1]) @ (1, 1j)
    motions = np.linalg.lstsq(np.column_stack([before, np.ones(len(before))]), np.nan_to_num(after).T)[0]
    scale, shift = np.column_stack([(1, 0), motions])
    scale[list(cuts)], shift[list(cuts)] = 1, 0
    frame = np.arange(len(cameras))
    return FRAMES.build(
        video="match",
        frame=frame,
        time_s=frame / FPS,
        width_px=size[0],
        height_px=size[1],
        camera_shot=np.searchsorted(cuts, frame, side="right"),
        view=view,
        zoom=abs(scale),
        roll_rad=np.angle(scale),
        pan_x_px=shift.real,
        pan_y_px=shift.imag,
    )


def pixels_of(camera, places, height_m=0.0):
    """Where a camera shows places, as complex pixels of a 720p picture."""
    points = np.column_stack([places, np.broadcast_to(height_m, len(places)), np.ones(len(places))])
    seen = points @ (np.linalg.inv(pinhole.from_pixels(1280, 720)) @ pinhole.projection(camera)).T
    return seen[:, :2] @ (1, 1j) / seen[:, 2]


def boxes_of(cameras, places, height_m=1.8):
    """The table `detections` for players who stand still at these places."""
    feet, heads = (np.concatenate([pixels_of(camera, places, up) for camera in cameras]) for up in (0, height_m))
    return DETECTIONS.build(
        frame=np.repeat(np.arange(len(cameras)), len(places)),
        kind="player",
        x_px=feet.real,
        y_px=(feet + heads).imag / 2,
        height_px=(feet - heads).imag,
        shirt_rgb=0xFF0000,
    )
