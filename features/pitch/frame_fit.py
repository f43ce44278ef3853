"""Fitting a camera to what the network saw in one frame, and judging whether the fit explains it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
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
_WIDE_SEARCH_PX = (40, 25, 15, 10, 7)
_NARROW_SEARCH_PX = (8, 5, 3.5, 2.5, 2, 1.5)
"""For each step of a fit, how far from its marking a point may be and still pull on the camera."""

# Neighbouring points share their errors, so the points of a marking count as only so many independent ones.
_POINTS_PER_MARKING = 6
_POINT_ERROR_PX = 0.8
_INDEPENDENT_GUESSES = 1.0
_ON_MARKING_PX = 2.5
_END_SLACK_M = 2.5
_LEAST_POINTS = 16
_LEAST_EXPLAINED = 0.7
_LEAST_FOUND = 0.35
_FOUND_WITHIN_PX = 24
_MOST_GUESS_MISFIT = 4.0


class FrameFits(NamedTuple):
    """A camera for each frame, with what its markings alone say about it."""

    cameras: Floats
    information: Floats
    explained: Floats
    """The share of the frame's marking points that lie on their markings."""
    is_sound: NDArray[np.bool_]
    """The camera explains the points, expects few markings that weren't seen, and agrees with the guesses."""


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


def fit_frames(seen: Sightings, prior: Belief, pitch: Pitch, aspect: float, *, is_close: bool = False) -> FrameFits:
    """Move the cameras from `prior` until the points lie on markings. The guesses settle what is left open.

    At first each point is drawn to the marking that the network named; once the camera is close, to the nearest one.
    With `is_close`, the prior is known to be within a few pixels, and the network's names and guesses aren't used.
    """
    cameras, markings = prior.cameras, pitch.markings()
    guess_points, guess_lines = crosshairs(seen.guess_points, _guesses(seen, pitch))
    for reach_px in _NARROW_SEARCH_PX if is_close else _WIDE_SEARCH_PX + _NARROW_SEARCH_PX:
        linear = Linearised.at(cameras)
        kinds = _nearest_markings(seen, linear.to_ground, pitch)[0] if reach_px in _NARROW_SEARCH_PX else seen.kinds
        lines, is_on_ground = _tangents(linear.to_ground, seen.points, Marking(*markings.T[:, kinds]))
        distances, slopes = linear.distances(seen.points, lines)
        weights = _shares(kinds) * is_on_ground / (1 + (distances / (reach_px * PIXEL)) ** 2 / 2) ** 2
        information, pull = normal_equations(distances, slopes, weights / (_POINT_ERROR_PX * PIXEL) ** 2)
        # While the search is wide, many points are on the wrong marking, so all count for less.
        trust = (_NARROW_SEARCH_PX[-1] / reach_px) ** 2
        if is_close:
            cameras = stepped(cameras, trust * information, trust * pull, prior)
            continue
        guess_errors = np.repeat(seen.guess_errors_m, 2, axis=1) * _picture_per_metre(linear, guess_points, guess_lines)
        guess_weights = _INDEPENDENT_GUESSES / GUESSES / guess_errors**2
        guess_information, guess_pull = normal_equations(*linear.distances(guess_points, guess_lines), guess_weights)
        cameras = stepped(cameras, trust * information + guess_information, trust * pull + guess_pull, prior)
    explained = explained_share(seen, cameras, pitch)
    is_sound = (
        (explained >= _LEAST_EXPLAINED)
        & ((seen.kinds >= 0).sum(axis=1) >= _LEAST_POINTS)
        & (found_share(seen, cameras, pitch, aspect) >= _LEAST_FOUND)
        & (is_close | (guess_misfit(seen, cameras, pitch) <= _MOST_GUESS_MISFIT))
    )
    return FrameFits(cameras, information, explained, is_sound)


def explained_share(seen: Sightings, cameras: Floats, pitch: Pitch, within_px: float = _ON_MARKING_PX) -> Floats:
    """The share of each frame's points that the camera puts on a marking."""
    distances = _nearest_markings(seen, pinhole.to_ground(cameras), pitch)[1]
    return np.asarray((distances <= within_px * PIXEL).sum(axis=1) / np.maximum((seen.kinds >= 0).sum(axis=1), 1))


def found_share(seen: Sightings, cameras: Floats, pitch: Pitch, aspect: float) -> Floats:
    """Of the markings that each camera has in view, the share, by length in the picture, with a point nearby."""
    chains = pitch.outlines(step_m=5)
    to_picture = pinhole.to_picture(cameras)
    starts = pinhole.transform(to_picture, np.concatenate([chain[:-1] for chain in chains]))
    ends = pinhole.transform(to_picture, np.concatenate([chain[1:] for chain in chains]))
    middles = (starts + ends) / 2
    frame, piece = np.nonzero((np.abs(middles) < (0.5, aspect / 2)).all(axis=-1))
    lengths = np.minimum(np.linalg.norm((ends - starts)[frame, piece], axis=-1), 0.25)
    points = np.where(seen.kinds >= 0, seen.points @ (1, 1j), np.inf).astype(np.complex64)
    gaps = np.abs(points[frame] - (middles[frame, piece] @ (1, 1j)).astype(np.complex64)[:, None])
    is_found = gaps.min(axis=1) < _FOUND_WITHIN_PX * PIXEL
    found, total = (np.bincount(frame, own, len(cameras)) for own in (lengths * is_found, lengths))
    return np.asarray(found / np.maximum(total, 1e-9))


def guess_misfit(seen: Sightings, cameras: Floats, pitch: Pitch) -> Floats:
    """How far the guesses are from where each camera puts their points: the median, in their own likely errors."""
    places = pinhole.transform(pinhole.to_ground(cameras), seen.guess_points)
    gaps_m = np.nan_to_num(np.linalg.norm(places - _guesses(seen, pitch), axis=-1), nan=1e3)
    return np.asarray(np.median(gaps_m / (seen.guess_errors_m + 0.5), axis=1))


def _guesses(seen: Sightings, pitch: Pitch) -> Floats:
    return np.asarray(seen.guesses * pitch.corner / Pitch().corner)


def _shares(kinds: NDArray[np.integer]) -> Floats:
    """How much of an independent measurement each point is."""
    frame_and_kind = np.arange(len(kinds))[:, None] * (len(MARKINGS) + 1) + kinds + 1
    return np.asarray(
        np.minimum(_POINTS_PER_MARKING / np.bincount(frame_and_kind.ravel())[frame_and_kind], 1) * (kinds >= 0)
    )


def _nearest_markings(seen: Sightings, to_ground: Floats, pitch: Pitch) -> tuple[NDArray[np.intp], Floats]:
    """For each point, the kind of the marking that is nearest in the picture, or -1; and its distance there."""
    matrices = to_ground.astype(np.float32)  # this is most of the fit's work, and needs few digits
    x, y, depth = np.moveaxis(homogeneous(seen.points).astype(np.float32) @ matrices.transpose(0, 2, 1), -1, 0)
    is_usable, depth = (depth > 1e-4) & (seen.kinds >= 0), np.maximum(depth, 1e-4)
    x, y = x / depth, y / depth
    (x_right, x_down), (y_right, y_down) = (
        [(matrices[:, row, axis, None] - place * matrices[:, 2, axis, None]) / depth for axis in (0, 1)]
        for row, place in enumerate((x, y))
    )
    kinds, nearest = np.full(x.shape, -1), np.full(x.shape, np.inf)
    for kind, fields in enumerate(pitch.markings().tolist()):
        marking = Marking(*fields)
        metres, by_x, by_y = marking.distance(x, y)
        distance = np.abs(metres) / np.sqrt(
            (by_x * x_right + by_y * y_right) ** 2 + (by_x * x_down + by_y * y_down) ** 2 + 1e-9
        )
        is_nearer = (distance < nearest) & is_usable & marking.is_painted(x, y, _END_SLACK_M)
        kinds[is_nearer], nearest[is_nearer] = kind, distance[is_nearer]
    return kinds, nearest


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
