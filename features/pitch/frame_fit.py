"""Fitting a camera to what the network saw in one frame."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.agreement import BOUNDARY, agreement, is_unmistakable, nearest_markings
from throughball.features.pitch.least_squares import (
    Belief,
    Linearised,
    crosshairs,
    homogeneous,
    normal_equations,
    stepped,
)
from throughball.features.pitch.markings import MARKINGS, Floats, Marking, Pitch
from throughball.features.pitch.sightings import GUESSES, PIXEL, Sightings

BATCH_KEYFRAMES = 400
ANY_CAMERA = np.array([30, 30, 12, 0.008, 0.008, 0.02, 1, 1, 0.008, 1])
"""The standard deviation of each parameter before anything is seen, about a level camera in roughly the right place."""

# For each step of a fit, how far from its marking a point may be and still pull on the camera.
_WIDE_SEARCH_PX = (40, 25, 15, 10, 7)
_NARROW_SEARCH_PX = (8, 5, 3.5, 2.5, 2, 1.5)
# Neighbouring points share their errors, so the points of a marking count as only so many independent ones.
_POINTS_PER_MARKING = 6
_POINT_ERROR_PX = 0.8
_WIDE_SEARCH_SHARE = 0.25
_INDEPENDENT_GUESSES = 1.0
_MOST_GUESS_MISFIT = 4.0
_LEAST_SCORE = 1.6  # of 2, for a fit with no neighbour to start from
_GOOD_SCORE = 1.85  # no other start is tried for a fit as good as this


class FrameFits(NamedTuple):
    """A camera for each frame, with what its markings alone say about it."""

    cameras: Floats
    information: Floats
    explained: Floats
    """The share of the frame's points that lie on markings."""
    score: Floats
    """That, plus the share of the expected markings that were seen."""
    is_sound: NDArray[np.bool_]
    """The camera explains most points, and expects few markings that weren't seen."""

    def take(self, rows: slice) -> "FrameFits":
        """A copy of the fits of some frames."""
        return FrameFits._make(field[rows].copy() for field in self)

    def replace_where_better(self, rows: NDArray[np.intp], others: "FrameFits") -> None:
        """Overwrite these rows with those of `others` that are sound where they aren't, or else score higher."""
        is_as_sound = others.is_sound == self.is_sound[rows]
        is_better = np.where(is_as_sound, others.score > self.score[rows], others.is_sound)
        for field, values in zip(self, others, strict=True):
            field[rows[is_better]] = values[is_better]


def fit_alone(seen: Sightings, pitch: Pitch, aspect: float) -> FrameFits:
    """Fit each frame with no knowledge of the others. Every frame must have guesses."""
    start = camera_through(seen.guess_points, _guesses(seen, pitch), seen.guess_errors_m)
    return fit_frames(seen, Belief(start, np.diag(ANY_CAMERA**-2.0)), pitch, aspect)


def in_batches(count: int, fit: Callable[[slice], FrameFits]) -> FrameFits:
    """Fit a few hundred keyframes at a time, so that the fit's memory doesn't grow with the video."""
    parts = [fit(slice(start, start + BATCH_KEYFRAMES)) for start in range(0, max(count, 1), BATCH_KEYFRAMES)]
    return FrameFits(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def camera_through(points: Floats, places: Floats, errors_m: Floats) -> Floats:
    """A level camera for each frame that roughly shows `places` at `points`, by the direct linear transform."""
    centres = places.mean(axis=1, keepdims=True)
    unit_m = 50.0
    twice, lines = crosshairs(points, (places - centres) / unit_m)
    rows = np.einsum("fni,fnj,fn->fnij", lines, homogeneous(twice), np.repeat(1 / errors_m, 2, axis=1))
    rows = rows.reshape(*lines.shape[:2], 9)
    homographies = np.linalg.eigh(rows.transpose(0, 2, 1) @ rows)[1][..., 0].reshape(-1, 3, 3)
    homographies[:, :2] = homographies[:, :2] * unit_m + centres.transpose(0, 2, 1) * homographies[:, 2:]
    return pinhole.rough_camera(homographies, points.mean(axis=1))


def fit_frames(seen: Sightings, prior: Belief, pitch: Pitch, aspect: float) -> FrameFits:
    """Fit cameras that may be far from the prior's means.

    A wrongly named line can lead a fit astray. So a poor fit is tried again without the pitch's boundary, which is
    the most easily mistaken, and then without any names.
    """
    fits = _search(seen, seen.kinds, prior, pitch, aspect)
    for names in (np.where(np.isin(seen.kinds, BOUNDARY), -1, seen.kinds), None):
        rows = np.flatnonzero(fits.score < _GOOD_SCORE)
        own_names, own_prior = None if names is None else names[rows], Belief(prior.cameras[rows], prior.information)
        fits.replace_where_better(rows, _search(seen.take(rows), own_names, own_prior, pitch, aspect))
    return fits


def refine(seen: Sightings, cameras: Floats, prior: Belief, pitch: Pitch, aspect: float) -> FrameFits:
    """Fit cameras that are already within a few pixels, by drawing each point to its nearest marking."""
    for reach_px in _NARROW_SEARCH_PX:
        linear = Linearised.at(cameras)
        kinds = nearest_markings(seen, linear.to_ground, pitch)[0]
        information, pull = _pull_of_points(linear, seen.points, kinds, _shares(kinds), reach_px, pitch)
        cameras = stepped(cameras, information, pull, prior)
    explained, found, is_enough = agreement(seen, cameras, pitch, aspect)
    return FrameFits(cameras, information, explained, explained + found, is_enough)


def _search(seen: Sightings, names: NDArray[np.int8] | None, prior: Belief, pitch: Pitch, aspect: float) -> FrameFits:
    """Draw the points to the markings in `names`, or to the nearest, with the guesses as a guide; then refine."""
    cameras, guesses = prior.cameras, _guesses(seen, pitch)
    guess_points, guess_lines = crosshairs(seen.guess_points, guesses)
    for reach_px in _WIDE_SEARCH_PX:
        linear = Linearised.at(cameras)
        kinds = nearest_markings(seen, linear.to_ground, pitch)[0] if names is None else names
        shares = np.where(kinds >= 0, _WIDE_SEARCH_SHARE, 0)
        information, pull = _pull_of_points(linear, seen.points, kinds, shares, reach_px, pitch)
        guess_errors = np.repeat(seen.guess_errors_m, 2, axis=1) * _picture_per_metre(linear, guess_points, guess_lines)
        guess_weights = _INDEPENDENT_GUESSES / GUESSES / guess_errors**2
        guess_information, guess_pull = normal_equations(*linear.distances(guess_points, guess_lines), guess_weights)
        cameras = stepped(cameras, information + guess_information, pull + guess_pull, prior)
    fits = refine(seen, cameras, prior, pitch, aspect)
    gaps_m = np.linalg.norm(pinhole.transform(pinhole.to_ground(fits.cameras), seen.guess_points) - guesses, axis=-1)
    is_near_guesses = np.median(np.nan_to_num(gaps_m, nan=1e3) / seen.guess_errors_m, axis=1) <= _MOST_GUESS_MISFIT
    is_convincing = is_near_guesses & (fits.score >= _LEAST_SCORE) & is_unmistakable(seen, fits.cameras, pitch)
    return fits._replace(is_sound=fits.is_sound & is_convincing)


def _pull_of_points(
    linear: Linearised, points: Floats, kinds: NDArray[np.integer], shares: Floats, reach_px: float, pitch: Pitch
) -> tuple[Floats, Floats]:
    """The normal equations for points on markings of these kinds, with Geman and McClure's robust weights."""
    lines, is_on_ground = _tangents(linear.to_ground, points, Marking(*pitch.markings().T[:, kinds]))
    distances, slopes = linear.distances(points, lines)
    # While the reach is wide, many points are on the wrong marking, so all count for less.
    error = _POINT_ERROR_PX * reach_px / _NARROW_SEARCH_PX[-1] * PIXEL
    weights = shares * is_on_ground / (1 + (distances / (reach_px * PIXEL)) ** 2 / 2) ** 2 / error**2
    return normal_equations(distances, slopes, weights)


def _guesses(seen: Sightings, pitch: Pitch) -> Floats:
    return np.asarray(seen.guesses * pitch.corner / Pitch().corner)


def _shares(kinds: NDArray[np.integer]) -> Floats:
    """How much of an independent measurement each point is."""
    frame_and_kind = np.arange(len(kinds))[:, None] * (len(MARKINGS) + 1) + kinds + 1
    counts = np.bincount(frame_and_kind.ravel())[frame_and_kind]
    return np.asarray(np.minimum(_POINTS_PER_MARKING / counts, 1) * (kinds >= 0))


def _tangents(to_ground: Floats, points: Floats, markings: Marking) -> tuple[Floats, NDArray[np.bool_]]:
    """For each point, the nearest tangent to its marking; and whether the point is on the ground at all."""
    places = pinhole.transform(to_ground, points)
    is_on_ground = np.isfinite(places[..., 0])
    x, y = np.moveaxis(np.where(is_on_ground[..., None], places, 1), -1, 0)
    distance, gradient_x, gradient_y = markings.distance(x, y)
    return np.stack([gradient_x, gradient_y, distance - gradient_x * x - gradient_y * y], axis=-1), is_on_ground


def _picture_per_metre(linear: Linearised, points: Floats, lines: Floats) -> Floats:
    """How far each ground line would move in the picture, near its point, if it were moved by a metre."""
    depth = np.abs(homogeneous(points) @ linear.to_ground[:, 2, :, None])[..., 0]
    in_picture = lines @ linear.to_ground
    return np.asarray(np.maximum(depth / (np.hypot(in_picture[..., 0], in_picture[..., 1]) + 1e-12), 1e-4))
